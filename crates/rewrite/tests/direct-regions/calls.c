// build: gfx90a -O2
// build: sm_90 -O2
// after: single-pass-distribute unrolled-reductions atomic-reductions

// remark: sum, applied
// CHECK-LABEL: define {{.*}}_sum_l{{[0-9]+}}(
// CHECK-NOT: __kmpc_parallel_60
// CHECK: [[SLOT:%[0-9]+]] = getelementptr inbounds ptr, ptr [[CAPTURES:%[^,]+]], i32 0
// CHECK-NEXT: [[LOWER:%[0-9]+]] = load i64, ptr [[SLOT]]
// CHECK-NEXT: [[SLOT:%[0-9]+]] = getelementptr inbounds ptr, ptr [[CAPTURES]], i32 1
// CHECK-NEXT: [[UPPER:%[0-9]+]] = load i64, ptr [[SLOT]]
// CHECK: [[SLOT:%[0-9]+]] = getelementptr inbounds ptr, ptr [[CAPTURES]], i32 4
// CHECK-NEXT: [[LAST:%[0-9]+]] = load ptr, ptr [[SLOT]]
// CHECK-NEXT: call void @{{.*}}_omp_outlined({{.*}}, i64 [[LOWER]], i64 [[UPPER]], {{.*}}, ptr [[LAST]])
// CHECK-NOT: __kmpc_parallel_60
// CHECK-LABEL: define {{.*}}_sum_l{{[0-9]+}}_omp_outlined
// CHECK: call i32 @omp_get_num_teams()
// CHECK-NEXT: call i32 @ompx_thread_id(i32 0)
// CHECK-NEXT: call i32 @ompx_block_dim(i32 0)
// CHECK-NOT: {{@omp_get_thread_num|@omp_get_num_threads|@__kmpc_barrier\(}}
// CHECK: call void @__kmpc_barrier_simple_spmd(
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
