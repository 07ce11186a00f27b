// The program itself says that the iterations are independent, or nothing does.
// build: gfx90a -O2
#pragma omp begin declare target
void simd(short *out, const int *places, int n) {
#pragma omp for simd schedule(dynamic, 16)
  for (int i = 0; i < n; i++) out[places[i]]++;
}

void assumed(short *out, const int *places, int n) {
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) out[places[i]]++;
}

void plain(short *out, const int *places, int n) {
#pragma omp for
  for (int i = 0; i < n; i++) out[places[i]]++;
}
#pragma omp end declare target
