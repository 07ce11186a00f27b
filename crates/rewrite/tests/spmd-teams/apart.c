// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals

// libomptarget is to start a thread for each iteration, and no thread waits for another.
// CHECK: _kernel_environment = {{.*}} { i8 0, i8 1, i8 2,
// CHECK-LABEL: define {{.*}}_apart_l{{[0-9]+}}(
// CHECK-NOT: {{__kmpc_alloc_shared|barrier}}
// CHECK: @__kmpc_nvptx_teams_reduce
// remark: apart, applied
int apart(int *a, int n, int step) {
  int total = 0;
#pragma omp target teams reduction(+ : total)
  {
    int weight = 2 * step;
#pragma omp distribute parallel for reduction(+ : total)
    for (int i = 0; i < n; i++) total += weight * a[i];
  }
  return total;
}
