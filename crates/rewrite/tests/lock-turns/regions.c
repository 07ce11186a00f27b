// build: gfx90a -O2
// build: gfx1100 -O2
#include <omp.h>
#pragma omp begin declare target

// remark: simple, applied
// CHECK-LABEL: define {{.*}} @simple(
// CHECK: @omp_set_lock(
// CHECK: @omp_unset_lock(
// The result leaves the loop through memory, since other lanes' turns come between.
// CHECK: [[RESULT:%[0-9]+]] = load i32, ptr addrspace(5)
// CHECK-NEXT: ret i32 [[RESULT]]
// CHECK: [[ACTIVE:%[0-9]+]] = call i64 @llvm.amdgcn.ballot.i64(i1 true)
// CHECK: [[LANE:%[0-9]+]] = zext i32
// CHECK-NEXT: br label %[[HEADER:[0-9]+]]
// CHECK: {{^}}[[HEADER]]:
// CHECK-NEXT: [[WAITING:%[0-9]+]] = phi i64 [ [[ACTIVE]], %{{[0-9]+}} ], [ [[REST:%[0-9]+]], %[[LATCH:[0-9]+]] ]
// CHECK-NEXT: [[TURN:%[0-9]+]] = call i64 @llvm.cttz.i64(i64 [[WAITING]], i1 true)
// CHECK-NEXT: [[IS_MINE:%[0-9]+]] = icmp eq i64 [[LANE]], [[TURN]]
// CHECK-NEXT: br i1 [[IS_MINE]], label %{{[0-9]+}}, label %[[LATCH]]
// CHECK: {{^}}[[LATCH]]:
// CHECK-NEXT: call void @llvm.amdgcn.wave.barrier()
// CHECK-NEXT: [[LESS:%[0-9]+]] = sub i64 [[WAITING]], 1
// CHECK-NEXT: [[REST]] = and i64 [[WAITING]], [[LESS]]
// CHECK-NEXT: [[IS_DONE:%[0-9]+]] = icmp eq i64 [[REST]], 0
// CHECK-NEXT: br i1 [[IS_DONE]], label %{{[0-9]+}}, label %[[HEADER]]
int simple(omp_lock_t *lock, int *count) {
  omp_set_lock(lock);
  int ticket = (*count)++;
  omp_unset_lock(lock);
  return ticket;
}

// One loop covers both.
// remark: nested, applied
// CHECK-LABEL: define {{.*}} @nested(
// CHECK: @llvm.amdgcn.ballot
// CHECK-NOT: @llvm.amdgcn.ballot
void nested(omp_lock_t *outer, omp_lock_t *inner, int *count) {
  omp_set_lock(outer);
  omp_set_lock(inner);
  (*count)++;
  omp_unset_lock(outer);
  omp_unset_lock(inner);
}

// CHECK-LABEL: define {{.*}} @enter(
// CHECK-NOT: @llvm.amdgcn.ballot
__attribute__((noinline)) void enter(omp_lock_t *lock) { omp_set_lock(lock); }

// remark: wrapped, applied
// CHECK-LABEL: define {{.*}} @wrapped(
// CHECK: call {{.*}} @enter
// CHECK: @llvm.amdgcn.ballot
void wrapped(omp_lock_t *lock, int *count) {
  enter(lock);
  (*count)++;
  omp_unset_lock(lock);
}
#pragma omp end declare target
