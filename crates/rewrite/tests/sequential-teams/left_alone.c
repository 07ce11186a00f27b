// A function may be called from a region.
// build: gfx90a -O2
#pragma omp begin declare target
void fill(int *out) {
#pragma omp parallel
  out[0] = 1;
}
#pragma omp end declare target
