// build: gfx90a -O2
// build: sm_90 -O2
// after: single-pass-distribute unrolled-reductions atomic-reductions
#include <omp.h>

// remark: some_threads, the region has a num_threads clause
void some_threads(int *a, int n) {
#pragma omp target teams distribute parallel for num_threads(5)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: asks_its_level, the loop calls `omp_get_level`
int asks_its_level(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += omp_get_level();
  return total;
}

// The function would be right only where the region calls it.
__attribute__((noinline)) static int thread(void) { return omp_get_thread_num(); }
// remark: asks_in_a_call, the loop calls `omp_get_thread_num`
int asks_in_a_call(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += thread();
  return total;
}

// remark: narrow, the loop has a reduction that is left to the runtime
short narrow(short *a, int n) {
  short total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// It makes several passes, so it is no candidate, and there is no remark.
void chunked(int *a, int n) {
#pragma omp target teams distribute parallel for dist_schedule(static, 7)
  for (int i = 0; i < n; i++) a[i] = 1;
}
