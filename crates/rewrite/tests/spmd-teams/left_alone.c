// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals
#include <stdio.h>

// remark: prints, the code around its parallel regions calls `puts`
void prints(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    puts("row");
  }
}

static void clear(int *cell) { *cell = 0; }
// remark: calls_a_writer, the code around its parallel regions calls `clear`, which may change memory
void calls_a_writer(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    clear(a + row);
  }
}

// remark: takes_a_ticket, the code around its parallel regions reads memory atomically, or a volatile variable
void takes_a_ticket(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    a[__atomic_fetch_add(a, 1, __ATOMIC_RELAXED)] = sum;
  }
}

// remark: polls, the code around its parallel regions reads memory atomically, or a volatile variable
void polls(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    while (*(volatile int *)a) {}
  }
}

// remark: assembles, the code around its parallel regions has a call through a pointer, or inline assembly
void assembles(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    __asm__ volatile("");
  }
}

// remark: too_large, the variables that its threads share take more than 32 KiB
void too_large(int *a, int n) {
#pragma omp target teams
  {
    int tile[10000];
#pragma omp parallel for
    for (int i = 0; i < n; i++) tile[i] = a[i];
    a[0] = tile[n];
  }
}
