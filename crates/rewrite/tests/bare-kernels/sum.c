// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions atomic-reductions

// CHECK-LABEL: define {{.*}}_sum_l{{[0-9]+}}(
// CHECK-NOT: call {{.*}}@__kmpc_
// CHECK: {{^}}}
// remark: sum, applied
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
