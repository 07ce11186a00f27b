// build: sm_80 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions

// remark: extremes, applied
// remark: extremes, applied
// remark: extremes, applied
// CHECK-DAG: call i32 @llvm.nvvm.redux.sync.add(i32 %{{.*}}, i32 -1)
// CHECK-DAG: call i32 @llvm.nvvm.redux.sync.min(
// CHECK-DAG: call i32 @llvm.nvvm.redux.sync.umax(
// CHECK-NOT: call i32 @__devicertl_direct_step32
int extremes(int *a, int n) {
  int total = 0, least = 0;
  unsigned most = 0;
#pragma omp target parallel for reduction(+ : total) reduction(min : least) reduction(max : most)
  for (int i = 0; i < n; i++) total = least = most = a[i];
  return total + least + most;
}
