// These lanes can wait for each other.
// build: sm_90 -O2
#include <omp.h>

#pragma omp begin declare target
void simple(omp_lock_t *lock, int *count) {
  omp_set_lock(lock);
  ++*count;
  omp_unset_lock(lock);
}
#pragma omp end declare target
