// build: gfx90a -O2
#pragma omp begin declare target
void on_simd(int *in, int *out) {
  int sum = 0;
#pragma omp simd reduction(inscan, + : sum)
  for (int i = 0; i < 64; i++) {
    sum += in[i];
#pragma omp scan inclusive(sum)
    out[i] = sum;
  }
}

void by_hand(int *values, int count) {
#pragma omp for
  for (int i = 0; i < count; i++) values[i]++;
#pragma omp master
  for (int round = 0; round < (int)__builtin_ceil(__builtin_log2(count)); round++) values[0]++;
#pragma omp for
  for (int i = 0; i < count; i++) values[i]--;
}
#pragma omp end declare target
