// build: gfx90a -O0
// build: gfx1100 -O1
#include <omp.h>
#pragma omp begin declare target

// remark: waits, warning: the locked code has a barrier, so threads of one warp that set the same lock will trap; release the lock before that, or set it in only one thread of each warp
void waits(omp_lock_t *lock) {
  omp_set_lock(lock);
#pragma omp barrier
  omp_unset_lock(lock);
}

static void share_out(int *values) {
#pragma omp for schedule(dynamic) nowait
  for (int i = 0; i < 8; i++) values[i]++;
}
void (*work)(int *) = share_out;

// remark: indirect, warning: the locked code has a loop whose schedule is not static, so threads of one warp that set the same lock will trap; release the lock before that, or set it in only one thread of each warp
void indirect(omp_lock_t *lock, int *values) {
  omp_set_lock(lock);
  work(values);
  omp_unset_lock(lock);
}

// remark: kept, its function does not release the lock
void kept(omp_lock_t *lock, int unused) { omp_set_lock(lock); }

// Clang's own code takes turns, and there is no remark.
void critical(int *count) {
#pragma omp critical
  ++*count;
}
#pragma omp end declare target
