// build: gfx90a -O2 -fopenmp-version=52
// build: sm_90 -O0 -fopenmp-version=52
// remark: apply, applied
// CHECK: %[[OWN:.*]] = call ptr @__llvm_omp_indirect_call_lookup(
// CHECK-NEXT: call i32 %[[OWN]](
int twice(int x) { return 2 * x; }
#pragma omp declare target enter(twice) indirect

#pragma omp begin declare target
int apply(int (*function)(int)) { return function(1) + twice(1); }
#pragma omp end declare target
