// build: gfx90a -O2
// build: sm_90 -O0
void read_or_reduced(int *out, int total) {
  struct { int a, b; } pair = {1, 2};
#pragma omp target teams distribute parallel for firstprivate(pair) reduction(+ : total)
  for (int i = 0; i < 64; i++) out[i] = pair.a, total += pair.b;
}
