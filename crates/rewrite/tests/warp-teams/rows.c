// build: gfx1100 -O2
// build: sm_90 -O2
// after: private-locals shared-locals spmd-teams single-pass-distribute unrolled-reductions direct-regions

// CHECK-NOT: call void @__devicertl_direct_{{(slot_)?}}barrier
// CHECK: lshr i32 %{{[0-9]+}}, 5
// CHECK: call void @__devicertl_direct_warp_barrier()
// CHECK-NOT: call void @__devicertl_direct_{{(slot_)?}}barrier
// remark: rows, applied
void rows(int *a, int n) {
#pragma omp target teams distribute thread_limit(64)
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    a[row] = sum;
  }
}
