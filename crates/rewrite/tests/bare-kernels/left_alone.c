// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions
#include <omp.h>

// Its reduction across teams is the runtime's.
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

void asks(int *a, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[i] = omp_get_level();
}

void generic(int *a, int n) {
#pragma omp target teams distribute num_teams(2)
  for (int i = 0; i < n; i++) a[i] = i;
}

int elsewhere(int);
void unseen(int *a, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[i] = elsewhere(i);
}
