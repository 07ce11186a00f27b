// build: sm_90 -O2
// after: private-locals thread-teams

// remark: sum, applied
// CHECK: @__devicertl_direct_step32(
// CHECK-NOT: call void @__devicertl_reduce_block
// CHECK: @__kmpc_nvptx_teams_reduce
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
