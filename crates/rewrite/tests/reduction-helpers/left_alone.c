// build: gfx90a -O2
// build: sm_90 -O0
void sum(int whole, double real) {
#pragma omp target teams distribute parallel for reduction(+ : whole, real)
  for (int i = 0; i < 64; i++) whole++, real++;
}
