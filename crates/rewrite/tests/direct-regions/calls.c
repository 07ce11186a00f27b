// build: gfx90a -O2
// build: sm_90 -O2
// after: single-pass-distribute unrolled-reductions
#include <omp.h>

// remark: sum, applied
// CHECK-LABEL: define {{.*}}_sum_l{{[0-9]+}}(
// CHECK-NOT: {{__kmpc_parallel_60|barrier}}
// CHECK: [[SLOT:%[0-9]+]] = getelementptr inbounds ptr, ptr [[CAPTURES:%[^,]+]], i32 0
// CHECK-NEXT: [[LOWER:%[0-9]+]] = load i64, ptr [[SLOT]]
// CHECK: [[SLOT:%[0-9]+]] = getelementptr inbounds ptr, ptr [[CAPTURES]], i32 4
// CHECK-NEXT: [[LAST:%[0-9]+]] = load ptr, ptr [[SLOT]]
// CHECK-NEXT: call void @{{.*}}_omp_outlined({{.*}}, i64 [[LOWER]], {{.*}}, ptr [[LAST]])
// CHECK-NOT: {{__kmpc_parallel_60|barrier}}
// CHECK: ret void
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// The barrier that ends the last construct is left out.
// remark: constructs, applied
// CHECK-LABEL: define {{.*}}_constructs_l{{[0-9]+}}_omp_outlined(
// CHECK-NOT: __kmpc_for_static
// CHECK: udiv i32
// CHECK: call void @__devicertl_direct_barrier()
// CHECK: call void @__devicertl_direct_critical(
// CHECK-NOT: {{__kmpc_single|__kmpc_end_single|@omp_get|barrier}}
// CHECK: ret void
void constructs(int *a, int n) {
#pragma omp target parallel
  {
#pragma omp for schedule(static)
    for (int i = 0; i < n; i++) a[i] = omp_get_thread_num();
#pragma omp critical
    a[n]++;
#pragma omp single
    a[n + 1] = omp_get_num_threads();
  }
}

// One chunk's iterations precede the next one's.
// remark: chunked, applied
// CHECK-LABEL: define {{.*}}_chunked_l{{[0-9]+}}(
// CHECK: call void @__devicertl_direct_barrier()
// CHECK-NEXT: call void @{{.*}}_omp_outlined(
// CHECK-NEXT: call void @__devicertl_direct_barrier()
void chunked(int *a, int n) {
#pragma omp target teams distribute parallel for dist_schedule(static, 7)
  for (int i = 0; i < n; i++) a[i] = 1;
}
