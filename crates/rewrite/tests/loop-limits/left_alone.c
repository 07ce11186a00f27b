// build: gfx90a -O2 -DCOUNTER=long
void fill(COUNTER count, int *out) {
#pragma omp target parallel for schedule(static, 4)
  for (COUNTER i = 0; i < count; i++) out[i] = i;
}
