// An assertion that fails under a lock is reported, and not the lanes that then wait for the lock.
// needs cc: lanes in lockstep contend for a lock
// traps: count < 3
#include <assert.h>

#include "check.h"

int main(void) {
  omp_lock_t lock = {0};
  int count = 0;
#pragma omp target parallel map(lock, count) num_threads(8)
  {
    omp_set_lock(&lock);
    assert(count < 3);
    count++;
    omp_unset_lock(&lock);
  }
}
