// build: gfx90a -O2
// build: sm_90 -O2 -g
int mapped(void) {
  int last = 0;
#pragma omp target teams distribute parallel for lastprivate(last) map(last)
  for (int i = 0; i < 64; i++) last = i;
  return last;
}

void used_on_the_device(int last, int *out) {
#pragma omp target map(out[:1])
  {
#pragma omp parallel for lastprivate(last)
    for (int i = 0; i < 64; i++) last = i;
    *out = last;
  }
}
