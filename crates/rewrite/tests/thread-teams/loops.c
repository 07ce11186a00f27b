// build: gfx90a -O2
// build: sm_90 -O2
// after: teams-loops private-locals

// Each is SPMD, and that of `simd` gets more than clang's one thread.
// CHECK-COUNT-5: _kernel_environment = {{.*}} { i8 0, i8 1, i8 2, i32 {{[0-9]+}}, i32 {{128|256}},

// remark: sum, applied
// CHECK-LABEL: define {{.*}}_sum_l{{[0-9]+}}(
// CHECK-NOT: {{__kmpc_distribute_static|udiv}}
// CHECK: call i32 @ompx_thread_id(i32 0)
// CHECK: call i32 @llvm.uadd.sat.i32(
// CHECK: call void @__devicertl_reduce_block(i64 4,
// CHECK-NEXT: @__kmpc_nvptx_teams_reduce
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// remark: vector, applied
void vector(int *a, int n) {
#pragma omp target teams distribute simd
  for (int i = 0; i < n; i++) a[i] = i;
}

static int twice(int value) { return 2 * value; }
// remark: around_a_call, applied
void around_a_call(int *a, int n) {
#pragma omp target teams loop
  for (int i = 0; i < n; i++) a[i] = twice(i);
}

// It could have `dist_schedule(static)`, so each thread gets one run of iterations.
// remark: remembers, applied
// CHECK-LABEL: define {{.*}}_remembers_l{{[0-9]+}}(
// CHECK: udiv i32
// CHECK-NOT: .sat.
// CHECK: ret void
void remembers(int *a, int n) {
  int previous = -1;
#pragma omp target teams distribute firstprivate(previous)
  for (int i = 0; i < n; i++) a[i] = previous, previous = i;
}

// The first loop has to be shared out as the second is.
// remark: twice_over, applied
// CHECK-LABEL: define {{.*}}_twice_over_l{{[0-9]+}}(
// CHECK-COUNT-2: udiv i32
void twice_over(int *a, int n) {
#pragma omp target teams
  {
#pragma omp distribute dist_schedule(static)
    for (int i = 0; i < n; i++) a[i] = i;
    int sum = 0;
#pragma omp distribute dist_schedule(static)
    for (int i = 0; i < n; i++) a[i] = sum += a[i];
  }
}
