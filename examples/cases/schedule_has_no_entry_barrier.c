// A thread holds a lock over nowait loops, and another wants it before it enters them.
#include <omp.h>

#include "check.h"

int main(void) {
  int count = 0;
  omp_lock_t lock;
#pragma omp target parallel num_threads(128) map(count) map(alloc : lock)
  {
    int thread = omp_get_thread_num();
    if (thread == 0) omp_init_lock(&lock), omp_set_lock(&lock);
#pragma omp barrier
    if (thread == 64) omp_set_lock(&lock), omp_unset_lock(&lock);
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 10; i++) __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
#pragma omp for schedule(guided) nowait
    for (int i = 0; i < 200; i++) __atomic_fetch_add(&count, 100, __ATOMIC_RELAXED);
    if (thread == 0) omp_unset_lock(&lock);
    // More loops than their numbers have values.
    for (int round = 0; round < 300; round++) {
#pragma omp for schedule(dynamic) nowait
      for (int i = 0; i < 2; i++) __atomic_fetch_add(&count, 100000, __ATOMIC_RELAXED);
    }
  }
  expect("count", 0, count, 60020010);
  return verdict();
}
