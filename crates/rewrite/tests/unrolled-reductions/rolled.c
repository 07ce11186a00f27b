// More than eight bytes are shuffled in a loop.
// build: sm_90 -O2

// remark: bounds, applied
// CHECK-COUNT-2: @reduction.slots{{.*}} x double] undef
// CHECK: [[DISTANCE:%[0-9]+]] = phi i32 [ 16, %{{[0-9]+}} ], [ [[HALF:%[0-9]+]],
// CHECK: @__kmpc_shuffle_int64(
// CHECK: fcmp o{{[lg]}}t double
// CHECK: @__kmpc_shuffle_int64(
// CHECK: fcmp o{{[lg]}}t double
// CHECK: [[HALF]] = lshr i32 [[DISTANCE]], 1
// CHECK-NEXT: icmp eq i32 [[HALF]], 0
// CHECK: llvm.loop.unroll.disable
double bounds(double *a, int n) {
  double least = 0, most = 0;
#pragma omp target parallel for reduction(min : least) reduction(max : most)
  for (int i = 0; i < n; i++) least = a[i] < least ? a[i] : least, most = a[i] > most ? a[i] : most;
  return most - least;
}
