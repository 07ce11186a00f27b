// build: sm_90 -O2
// remark: cached, applied
// CHECK: call i32 @__cxa_guard_acquire(
// CHECK: call {{.*}} @_Z7computev(
// CHECK: call void @__cxa_guard_release(
#pragma omp begin declare target
int compute();
int cached() {
  static int value = compute();
  return value;
}
#pragma omp end declare target
