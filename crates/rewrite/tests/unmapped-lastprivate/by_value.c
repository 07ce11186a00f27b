// build: gfx90a -O2
// build: sm_90 -O0
// remark: combined, warning: the last value of a lastprivate or linear scalar does not reach the host; name the variable in a `map` clause too
int combined(void) {
  int last = 0;
#pragma omp target teams distribute parallel for lastprivate(last)
  for (int i = 0; i < 64; i++) last = i;
  return last;
}
