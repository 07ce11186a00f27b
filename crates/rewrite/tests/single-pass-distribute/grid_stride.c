// build: gfx90a -O2
// build: sm_90 -O2

// remark: scale, applied
// Every team gets the whole range, and a stride that ends its loop after one pass.
// CHECK-LABEL: define {{.*}}_scale_l{{[0-9]+}}(
// CHECK-NOT: __kmpc_distribute_static_init
// CHECK: [[UPPER:%[0-9]+]] = load i32
// CHECK-NEXT: [[LENGTH:%[0-9]+]] = add i32 [[UPPER]], 1
// CHECK-NEXT: [[TEAM:%[0-9]+]] = call i32 @omp_get_team_num()
// CHECK-NEXT: [[WORKS:%[0-9]+]] = icmp ult i32 [[TEAM]], 1048576
// CHECK-NEXT: [[LOWER:%[0-9]+]] = select i1 [[WORKS]], i32 0, i32 [[LENGTH]]
// CHECK-NEXT: store i32 [[LOWER]]
// CHECK-NEXT: store i32 [[LENGTH]]
// CHECK-NOT: __kmpc_distribute_static_fini
// CHECK-LABEL: define {{.*}}_scale_l{{[0-9]+}}_omp_outlined
// CHECK: [[TEAM:%[0-9]+]] = call i32 @omp_get_team_num()
// CHECK-NEXT: [[TEAMS:%[0-9]+]] = call i32 @omp_get_num_teams()
// CHECK-NEXT: [[THREAD:%[0-9]+]] = call i32 @omp_get_thread_num()
// CHECK-NEXT: [[SIZE:%[0-9]+]] = call i32 @omp_get_num_threads()
// CHECK-NEXT: [[START:%[0-9]+]] = mul nuw nsw i32 [[TEAM]], [[SIZE]]
// CHECK-NEXT: [[FIRST:%[0-9]+]] = add nuw nsw i32 [[START]], [[THREAD]]
// CHECK-NEXT: store i32 [[FIRST]]
// CHECK-NEXT: [[WORKING:%[0-9]+]] = call i32 @llvm.umin.i32(i32 [[TEAMS]], i32 1048576)
// CHECK-NEXT: [[GRID:%[0-9]+]] = mul nuw nsw i32 [[WORKING]], [[SIZE]]
// CHECK-NEXT: store i32 [[GRID]]
// CHECK-NOT: __kmpc_for_static
// CHECK: ret void
void scale(float *a, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[i] *= 2;
}
// CHECK: attributes {{.*}}"devicertl-runs-once"
