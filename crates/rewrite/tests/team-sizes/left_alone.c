// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute
#include <omp.h>

int counted(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) num_teams(4)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

int limited(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) thread_limit(96)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

int asks(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += omp_get_thread_num();
  return total;
}
