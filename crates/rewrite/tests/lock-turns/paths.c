// build: gfx90a -O0
// build: sm_60 -O1
#include <omp.h>
#pragma omp begin declare target

// Each lane counts its locks.
// remark: conditional, applied
// CHECK-LABEL: define {{.*}} @conditional(
// CHECK-DAG: icmp sgt i16
// GFX90A-DAG: @llvm.amdgcn.wave.barrier()
// SM_60-DAG: @llvm.nvvm.bar.warp.sync(
__attribute__((noinline)) void conditional(omp_lock_t *lock, volatile int *wanted) {
  for (int i = 0; i < *wanted; i++) omp_set_lock(lock + i);
  for (int i = 0; i < *wanted; i++) omp_unset_lock(lock + i);
}

// A caller with no release of its own takes no turn around that call.
// CHECK-LABEL: define {{.*}} @caller(
// CHECK-NOT: @llvm.cttz
void caller(omp_lock_t *lock, volatile int *wanted) {
  while (*wanted) conditional(lock, wanted);
}

// CHECK-LABEL: define {{.*}} @release_if(
// CHECK: @omp_unset_lock(
// CHECK: @lock_tallies
__attribute__((noinline)) void release_if(omp_lock_t *lock, int owns) {
  if (owns) omp_unset_lock(lock);
}

// remark: measured, applied
// CHECK-LABEL: define {{.*}} @measured(
// CHECK: @lock_tallies
// CHECK: call {{.*}} @release_if(
void measured(omp_lock_t *lock, int owns) {
  omp_set_lock(lock);
  release_if(lock, owns);
}

// The barrier is in no turn, and draws no warning: the lock need not be held there.
// remark: then_waits, applied
// CHECK-LABEL: define {{.*}} @then_waits(
// CHECK: call void @__kmpc_barrier(
// CHECK-NOT: call void @__kmpc_barrier(
// CHECK-LABEL: define {{.*}} @rarely_waits(
void then_waits(omp_lock_t *lock, volatile int *wanted) {
  for (;;) {
    if (*wanted) omp_set_lock(lock);
    if (*wanted) omp_unset_lock(lock);
#pragma omp barrier
    if (*wanted) return;
  }
}

// remark: rarely_waits, applied
// remark: rarely_waits, warning: the locked code has a barrier, so threads of one warp that set the same lock will trap; release the lock before that, or set it in only one thread of each warp
void rarely_waits(omp_lock_t *lock, volatile int *is_rare) {
  omp_set_lock(lock);
  if (*is_rare == 1) {
#pragma omp barrier
    omp_unset_lock(lock);
    *is_rare = 0;
    return;
  }
  omp_unset_lock(lock);
}
#pragma omp end declare target
