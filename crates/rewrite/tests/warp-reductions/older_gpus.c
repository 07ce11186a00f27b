// build: sm_75 -O2
// build: gfx1100 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions

int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
