// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals
#include <omp.h>
#include <stdlib.h>

// remark: counted, it has a num_teams clause
void counted(int *a, int n) {
#pragma omp target teams distribute num_teams(4)
  for (int i = 0; i < n; i++) a[i] = i;
}

// remark: counted_at_run_time, it has a num_teams clause
void counted_at_run_time(int *a, int n) {
#pragma omp target teams distribute num_teams(n)
  for (int i = 0; i < n; i++) a[i] = i;
}

// remark: chunked, the loop has a dist_schedule clause
void chunked(int *a, int n) {
#pragma omp target teams distribute dist_schedule(static, 4)
  for (int i = 0; i < n; i++) a[i] = i;
}

// remark: asks, it calls `omp_get_team_num`
void asks(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) a[i] = omp_get_team_num();
}

static int teams(void) { return omp_get_num_teams(); }
// remark: asks_in_a_call, it calls `omp_get_num_teams`
void asks_in_a_call(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) a[i] = teams();
}

int elsewhere(int);
// remark: unseen, it calls `elsewhere`
void unseen(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) a[i] = elsewhere(i);
}

// remark: assembles, it has a call through a pointer, or inline assembly
void assembles(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) __asm__ volatile("");
}

// remark: allocates, it may allocate memory, for which all threads together could lack room
void allocates(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) a[i] = malloc(4) != 0;
}

// remark: counts, each team prints or updates atomically outside its loop
void counts(int *a, int n) {
#pragma omp target teams
  {
    __atomic_fetch_add(a, 1, __ATOMIC_RELAXED);
#pragma omp distribute
    for (int i = 1; i < n; i++) a[i] = i;
  }
}

static int tile[1];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp declare target(tile)
// remark: keeps, it keeps `tile` in a team's memory
void keeps(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) tile[0] = a[i], a[i] = tile[0];
}

// It is not serial, so there is no remark.
void has_a_region(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) {
#pragma omp parallel
    a[i] = i;
  }
}
