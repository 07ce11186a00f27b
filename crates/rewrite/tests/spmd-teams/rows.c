// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals

// CHECK: _kernel_environment = {{.*}} { i8 0, i8 1, i8 3,
// CHECK-NOT: @team.variable

// Only the first thread has the sum, and only that one stores it.
// remark: rows, applied
// CHECK-LABEL: define {{.*}}_rows_l{{[0-9]+}}(
// CHECK-NOT: {{__kmpc_alloc_shared|__kmpc_distribute_static}}
// CHECK: call void @__devicertl_direct_barrier()
// CHECK-NEXT: @__kmpc_parallel_60({{.*}}_omp_outlined, ptr null,
// CHECK: call void @__devicertl_direct_barrier()
// CHECK-NEXT: [[THREAD:%[0-9]+]] = call i32 @ompx_thread_id(i32 0)
// CHECK-NEXT: [[IS_FIRST:%[0-9]+]] = icmp eq i32 [[THREAD]], 0
// CHECK-NEXT: br i1 [[IS_FIRST]]
// CHECK: store i32
void rows(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    a[row] = sum + 1;
  }
}
