// build: gfx90a -O2
// build: sm_90 -O0 -g
void visit(int);
void combined(int count, int *out) {
#pragma omp target teams loop
  for (int i = 0; i < count; i++) visit(i);
#pragma omp target teams loop
  for (int i = 0; i < count; i++) out[i] = i;
#pragma omp target
#pragma omp teams distribute parallel for
  for (long i = 0; i < count; i++) visit(i);
}
