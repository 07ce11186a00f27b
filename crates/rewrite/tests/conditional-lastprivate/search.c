// build: gfx90a -O2
// build: sm_90 -O0 -g
// remark: search, warning: clang 22 gets a conditional lastprivate wrong if several teams run the loop, or if it runs twice; find the last such iteration with `reduction(max: ...)`
int search(int *values, int n) {
  int found = -1;
#pragma omp target parallel for lastprivate(conditional : found) map(found, values[:n])
  for (int i = 0; i < n; i++)
    if (values[i] == 0) found = i;
  return found;
}
