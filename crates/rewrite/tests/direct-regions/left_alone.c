// build: gfx90a -O2
// build: sm_90 -O2
// after: unrolled-reductions
#include <omp.h>

// remark: some_threads, the region has a num_threads clause
void some_threads(int *a, int n) {
#pragma omp target teams distribute parallel for num_threads(5)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: asks_its_level, the region calls `omp_get_level`
int asks_its_level(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += omp_get_level();
  return total;
}

// The function would be right only where the region calls it.
__attribute__((noinline)) static int thread(void) { return omp_get_thread_num(); }
// remark: asks_in_a_call, the region calls `omp_get_thread_num`
int asks_in_a_call(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += thread();
  return total;
}

// remark: large, the region has a reduction that is left to the runtime
int large(int *a, int n) {
  int counts[100] = {0};
#pragma omp target teams distribute parallel for reduction(+ : counts)
  for (int i = 0; i < n; i++) counts[a[i]]++;
  return counts[0];
}

// remark: dynamic, the region has a loop whose schedule is not static
void dynamic(int *a, int n) {
#pragma omp target parallel for schedule(dynamic)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: chunked, a loop's schedule has a chunk size
void chunked(int *a, int n) {
#pragma omp target parallel for schedule(static, 3)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: with_task, the region has a task
void with_task(int *a) {
#pragma omp target parallel
#pragma omp task
  a[0] = 1;
}
