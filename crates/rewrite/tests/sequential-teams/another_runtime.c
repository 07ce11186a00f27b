// build: gfx90a -O2
// runtime lacks: __devicertl_sequential_team
void fill(int *out) {
#pragma omp target
#pragma omp parallel
  out[0] = 1;
}
