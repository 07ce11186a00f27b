// build: gfx90a -O2
// build: sm_90 -O0

// remark: dynamic_sum, applied
// CHECK-LABEL: define {{.*}}_dynamic_sum_l{{[0-9]+}}(
// CHECK: [[DEFAULT:%.+]] = {{.*}}call i32 @__kmpc_get_hardware_num_threads_in_block()
// CHECK: [[TEAMS:%[0-9]+]] = call i32 @omp_get_num_teams()
// CHECK-NEXT: [[FLOOR:%[0-9]+]] = udiv i32 [[UPPER:%[0-9]+]], [[TEAMS]]
// CHECK-NEXT: [[SHARE:%[0-9]+]] = add i32 [[FLOOR]], 1
// CHECK-NEXT: [[HAS_ROOM:%[0-9]+]] = icmp ult i32 [[UPPER]], 536870912
// CHECK-NEXT: [[CHUNK:%[0-9]+]] = select i1 [[HAS_ROOM]], i32 [[SHARE]], i32 [[DEFAULT]]
// CHECK-NEXT: @__kmpc_distribute_static_init_4({{.*}}, i32 1, i32 [[CHUNK]])
int dynamic_sum(int *a, int n) {
  int sum = 0;
#pragma omp target teams distribute parallel for schedule(dynamic) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i];
  return sum;
}
