// build: gfx90a -O0
// build: gfx1100 -O1
#include <omp.h>
#pragma omp begin declare target

// remark: waits, the locked code has a barrier
void waits(omp_lock_t *lock) {
  omp_set_lock(lock);
#pragma omp barrier
  omp_unset_lock(lock);
}

// remark: tries, the locked code calls `omp_test_lock`
void tries(omp_lock_t *first, omp_lock_t *second) {
  omp_set_lock(first);
  if (omp_test_lock(second)) omp_unset_lock(second);
  omp_unset_lock(first);
}

// remark: indirect, the locked code has a call through a pointer, or inline assembly
void indirect(omp_lock_t *lock, void (*work)(void)) {
  omp_set_lock(lock);
  work();
  omp_unset_lock(lock);
}

// remark: counted, which locks are held depends on the path through the code
void counted(omp_nest_lock_t *lock, volatile int *more) {
  do omp_set_nest_lock(lock);
  while (*more);
  for (;;) omp_unset_nest_lock(lock);
}

// remark: kept, its function can return with the lock held
void kept(omp_lock_t *lock, volatile int *is_done) {
  omp_set_lock(lock);
  if (*is_done) omp_unset_lock(lock);
}

// Clang's own code takes turns, and there is no remark.
void critical(int *count) {
#pragma omp critical
  ++*count;
}
#pragma omp end declare target
