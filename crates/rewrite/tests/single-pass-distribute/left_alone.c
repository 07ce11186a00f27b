// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals spmd-teams
#include <omp.h>

// remark: chunked, the loop has a dist_schedule clause
int chunked(int *a, int n) {
  int sum = 0;
#pragma omp target teams distribute parallel for dist_schedule(static, 7) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}

// remark: blocked, the loop has a dist_schedule clause
void blocked(int *a, int n) {
#pragma omp target teams distribute parallel for dist_schedule(static)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: like_the_default, the loop has a dist_schedule clause, or `cc` did not compile it
void like_the_default(int *a, int n) {
#pragma omp target teams distribute parallel for thread_limit(64) dist_schedule(static, 64)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// It is no combined loop, so there is no remark.
void alone(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: scheduled, the loop has a schedule clause
void scheduled(int *a, int n) {
#pragma omp target teams distribute parallel for schedule(static, 4)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: keeps_last, the loop has a lastprivate or linear clause
int keeps_last(int *a, int n) {
  int last;
#pragma omp target teams distribute parallel for lastprivate(last) map(from : last)
  for (int i = 0; i < n; i++) last = a[i];
  return last;
}

// remark: conditional, the loop has an `if` clause
void conditional(int *a, int n) {
#pragma omp target teams distribute parallel for if (parallel : n > 8)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// This may as well have `dist_schedule(static)`.
// remark: asks_its_team, the loop does not start its kernel, and the program could tell which iterations a team has
void asks_its_team(int *a, int n) {
#pragma omp target teams
  {
    int team = omp_get_team_num();
#pragma omp distribute parallel for
    for (int i = 0; i < n; i++) a[i] = team;
  }
}
