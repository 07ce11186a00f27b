// build: gfx90a -O2
// build: sm_90 -O2

// remark: minimum, applied
// CHECK-NOT: __kmpc_nvptx_teams_reduce
// CHECK: [[FIRST:%[0-9]+]] = load atomic i32
// CHECK: [[OLD:%[0-9]+]] = phi i32 [ [[FIRST]]
// CHECK: fcmp olt float
// CHECK: [[NEW:%[0-9]+]] = bitcast float
// CHECK-NEXT: icmp eq i32 [[NEW]], [[OLD]]
// CHECK: cmpxchg ptr {{.*}}, i32 [[OLD]], i32 [[NEW]]
float minimum(float *a, int n) {
  float least = 0;
#pragma omp target teams distribute parallel for reduction(min : least)
  for (int i = 0; i < n; i++) least = a[i] < least ? a[i] : least;
  return least;
}
