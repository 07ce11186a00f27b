// build: sm_90 -O2

// Three slots would take more than 64 bytes, so the warps take turns at two.
// CHECK: @reduction.slots = internal addrspace(3) global [2 x [24 x i8]] undef

typedef struct {
  double value;
  int at;
} Best;
#pragma omp declare reduction(best:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {0, -1})

// remark: mixed, applied
// CHECK-COUNT-2: @__devicertl_direct_step64({{.*}}, i32 1)
// CHECK-COUNT-2: @__devicertl_direct_step32({{.*}}, i32 1)
// CHECK: reduction_func
int mixed(double *a, int n) {
  Best best = {0, -1};
  short counts[3] = {0};
#pragma omp target parallel for reduction(best : best) reduction(+ : counts)
  for (int i = 0; i < n; i++) counts[i % 3]++, best = a[i] > best.value ? (Best){a[i], i} : best;
  return best.at + counts[0];
}
