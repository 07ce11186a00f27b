// build: sm_90 -O2
// after: private-locals shared-locals spmd-teams single-pass-distribute unrolled-reductions direct-regions
#include <omp.h>

// Its teams have four warps, so there is no remark.
void larger(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    a[row] = sum;
  }
}

// remark: counted, it has a num_teams clause
void counted(int *a, int n) {
#pragma omp target teams distribute thread_limit(64) num_teams(3)
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    a[row] = sum;
  }
}

// remark: shares, it keeps `team.variable` in a team's memory
void shares(int *a, int n) {
#pragma omp target teams distribute thread_limit(64)
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    if (sum) a[row] = 0;
  }
}

// remark: asks, it asks for its thread numbers
void asks(int *a, int n) {
#pragma omp target teams distribute thread_limit(64)
  for (int i = 0; i < n; i++) {
#pragma omp parallel
    a[i * 64 + omp_get_thread_num()] = 1;
  }
}
