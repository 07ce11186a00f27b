// build: gfx90a -O2
// build: sm_90 -O2

// remark: sum, applied
// A slot for each warp of the largest team.
// GFX90A: @reduction.slots = internal addrspace(3) global [2 x i32] undef
// SM_90: @reduction.slots = internal addrspace(3) global [4 x i32] undef
// CHECK: [[THREAD:%[0-9]+]] = call i32 @omp_get_thread_num()
// CHECK-NEXT: [[THREADS:%[0-9]+]] = call i32 @omp_get_num_threads()
// CHECK-NEXT: [[ABOVE:%[0-9]+]] = sub i32 [[THREADS]], [[THREAD]]
// GFX90A-NEXT: [[EXISTS:%[0-9]+]] = icmp ult i32 32, [[ABOVE]]
// SM_90-NEXT: [[EXISTS:%[0-9]+]] = icmp ult i32 16, [[ABOVE]]
// CHECK-NEXT: [[OWN:%[0-9]+]] = load i32, {{.*}} [[PRIVATE:%[^,]+]],
// GFX90A-NEXT: [[OTHER:%[0-9]+]] = call i32 @__kmpc_shuffle_int32(i32 [[OWN]], i16 32, i16 64)
// SM_90-NEXT: [[OTHER:%[0-9]+]] = call i32 @__kmpc_shuffle_int32(i32 [[OWN]], i16 16, i16 32)
// CHECK-NEXT: [[BOTH:%[0-9]+]] = add nsw i32 [[OTHER]], [[OWN]]
// CHECK-NEXT: [[KEPT:%[0-9]+]] = select i1 [[EXISTS]], i32 [[BOTH]], i32 [[OWN]]
// CHECK-NEXT: store i32 [[KEPT]], {{.*}} [[PRIVATE]],
// GFX90A: @__kmpc_shuffle_int32({{.*}}, i16 16,
// CHECK: @__kmpc_shuffle_int32({{.*}}, i16 8,
// CHECK: @__kmpc_shuffle_int32({{.*}}, i16 4,
// CHECK: @__kmpc_shuffle_int32({{.*}}, i16 2,
// CHECK: @__kmpc_shuffle_int32({{.*}}, i16 1,
// CHECK: [[IS_FIRST:%[0-9]+]] = icmp eq i32 [[THREAD]], 0
// CHECK-NEXT: [[RESULT:%[0-9]+]] = zext i1 [[IS_FIRST]] to i32
// CHECK-NOT: __kmpc_nvptx_parallel_reduce
// CHECK: icmp eq i32 [[RESULT]], 1
// CHECK: icmp ult i32 [[WARP_SIZE:(32|64)]], [[THREADS]]
// CHECK: [[LANE:%[0-9]+]] = urem i32 [[THREAD]], [[WARP_SIZE]]
// CHECK-NEXT: icmp eq i32 [[LANE]], 0
// CHECK: [[WARP:%[0-9]+]] = udiv i32 [[THREAD]], [[WARP_SIZE]]
// CHECK: getelementptr inbounds i32, ptr addrspace(3) @reduction.slots, i32 [[WARP]]
// CHECK: call void @__kmpc_barrier(
// CHECK-NEXT: br i1 [[IS_FIRST]]
// CHECK: [[LAST_THREAD:%[0-9]+]] = sub i32 [[THREADS]], 1
// CHECK-NEXT: [[LAST_WARP:%[0-9]+]] = udiv i32 [[LAST_THREAD]], [[WARP_SIZE]]
// CHECK: [[AT:%[0-9]+]] = phi i32 [ [[LAST_WARP]], %{{[0-9]+}} ], [ [[NEXT:%[0-9]+]],
// CHECK-NEXT: @reduction.slots, i32 [[AT]]
// CHECK: [[NEXT]] = sub i32 [[AT]], 1
// CHECK-NEXT: icmp eq i32 [[NEXT]], 0
int sum(int *a, int n) {
  int total = 0;
#pragma omp target parallel for thread_limit(128) reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
