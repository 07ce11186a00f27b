// build: gfx90a -O2
// build: sm_90 -O2

// No kernel needs a buffer any more.
// CHECK-COUNT-2: _kernel_environment = {{.*}} i32 0, i32 0 }, ptr

// remark: spmd, applied
// CHECK-LABEL: define {{.*}}_spmd_l{{[0-9]+}}(
// CHECK-NOT: __kmpc_nvptx_teams_reduce
// CHECK: [[THREAD:%[0-9]+]] = call i32 @ompx_thread_id(i32 0)
// CHECK-NEXT: [[IS_FIRST:%[0-9]+]] = icmp eq i32 [[THREAD]], 0
// CHECK-NEXT: [[RESULT:%[0-9]+]] = zext i1 [[IS_FIRST]] to i32
// CHECK-NEXT: icmp eq i32 [[RESULT]], 1
// GFX90A: atomicrmw add {{.*}} syncscope("agent") monotonic
// SM_90: atomicrmw add {{.*}} syncscope("device") monotonic
// CHECK: atomicrmw fadd
// CHECK: atomicrmw and
// CHECK: atomicrmw or
// CHECK: atomicrmw xor
// CHECK: atomicrmw min
// CHECK: atomicrmw umin
// CHECK: atomicrmw max
// CHECK: atomicrmw umax
// CHECK-NEXT: br label
long spmd(int *x, int n) {
  int sum = 0, all = -1, any = 0, parity = 0, least = 0, most = 0;
  unsigned shortest = 0, longest = 0;
  double mass = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, mass) reduction(& : all)      \
    reduction(| : any) reduction(^ : parity) reduction(min : least, shortest)                     \
    reduction(max : most, longest)
  for (int i = 0; i < n; i++)
    sum = mass = all = any = parity = least = most = shortest = longest = x[i];
  return sum + mass + all + any + parity + least + most + shortest + longest;
}

// Only the main thread runs the reduction.
// remark: generic, applied
// CHECK-LABEL: define {{.*}}_generic_l{{[0-9]+}}(
// CHECK: icmp eq i32 1, 1
// CHECK: atomicrmw add
int generic(int *x, int n) {
  int sum = 0;
#pragma omp target teams distribute reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += x[i];
  return sum;
}
