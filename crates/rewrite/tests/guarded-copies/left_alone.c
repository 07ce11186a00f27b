// build: gfx90a -O2
void in_a_region(long *out) {
#pragma omp target parallel for map(out[:4800])
  for (int i = 0; i < 8; i++) __builtin_memset(out + 600 * i, 0, 4800);
}
