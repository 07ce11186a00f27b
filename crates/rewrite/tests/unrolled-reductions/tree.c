// build: gfx90a -O2
// build: sm_90 -O2

// remark: sum, applied
// A slot for each warp of the largest team.
// GFX90A: @reduction.slots = internal addrspace(3) global [2 x [8 x i8]] undef
// SM_90: @reduction.slots = internal addrspace(3) global [4 x [8 x i8]] undef
// CHECK: [[THREAD:%[0-9]+]] = call i32 @ompx_thread_id(i32 0)
// CHECK-NEXT: [[THREADS:%[0-9]+]] = call i32 @ompx_block_dim(i32 0)
// CHECK: @__devicertl_direct_step32({{.*}}, i32 1)
// CHECK: call void @{{.*}}reduction_func
// CHECK: @__devicertl_direct_step32({{.*}}, i32 2)
// CHECK: @__devicertl_direct_step32({{.*}}, i32 4)
// CHECK: @__devicertl_direct_step32({{.*}}, i32 8)
// CHECK: @__devicertl_direct_step32({{.*}}, i32 16)
// GFX90A: @__devicertl_direct_step32({{.*}}, i32 32)
// CHECK-NOT: @__devicertl_direct_step32
// CHECK: icmp ult i32 {{32|64}}, [[THREADS]]
// CHECK-NOT: barrier
// CHECK: addrspace(3) @reduction.slots
// CHECK-COUNT-1: call void @__devicertl_direct_slot_barrier()
// CHECK-NOT: {{barrier|__kmpc_nvptx_parallel_reduce}}
// A warp that is not full takes a loop.
// CHECK: @__devicertl_direct_above32(
int sum(int *a, int n) {
  int total = 0;
#pragma omp target parallel for thread_limit(128) reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
