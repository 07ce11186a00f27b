// build: gfx90a -O2
// build: sm_90 -O2 -g
// after: private-locals spmd-teams

// remark: scale, applied
// CHECK-LABEL: define {{.*}}_scale_l{{[0-9]+}}(
// CHECK-NOT: __kmpc_distribute_static
// CHECK: br i1 true
// CHECK-NOT: __kmpc_distribute_static
// CHECK: {{^}}}
// CHECK-LABEL: define {{.*}}_scale_l{{[0-9]+}}{{.*}}_omp_outlined
// CHECK: [[THREAD:%[0-9]+]] = call i32 @ompx_thread_id(i32 0)
// CHECK-NEXT: [[SIZE:%[0-9]+]] = call i32 @ompx_block_dim(i32 0)
// CHECK-NEXT: [[TEAM:%[0-9]+]] = call i32 @ompx_block_id(i32 0)
// CHECK-NEXT: [[TEAMS:%[0-9]+]] = call i32 @ompx_grid_dim(i32 0)
// CHECK-NEXT: [[START:%[0-9]+]] = mul i32 [[TEAM]], [[SIZE]]
// CHECK-NEXT: add i32 [[START]], [[THREAD]]
// CHECK-NEXT: [[GRID:%[0-9]+]] = mul i32 [[TEAMS]], [[SIZE]]
// CHECK-NOT: __kmpc_for_static
// CHECK: call i32 @llvm.uadd.sat.i32(i32 %{{.*}}, i32 [[GRID]])
// CHECK-NOT: __kmpc_for_static
// CHECK: ret void
void scale(float *a, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[i] *= 2;
}

// remark: blocked, applied
void blocked(float *a, int n) {
#pragma omp target teams distribute parallel for schedule(static)
  for (int i = 0; i < n; i++) a[i] *= 2;
}

// A team with no iteration does not enter the region.
// remark: apart, applied
// CHECK-LABEL: define {{.*}}_apart_l{{[0-9]+}}(
// CHECK: call i32 @ompx_block_id(i32 0)
// CHECK: [[WORKS:%[0-9]+]] = icmp ult i32
// CHECK: br i1 [[WORKS]]
// CHECK: @__kmpc_parallel_60
void apart(float *a, int n, float step) {
#pragma omp target teams
  {
    float weight = 2 * step;
#pragma omp distribute parallel for
    for (int i = 0; i < n; i++) a[i] *= weight;
  }
}
