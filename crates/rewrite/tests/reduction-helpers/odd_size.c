// build: gfx90a -O2
// build: sm_90 -O0
// remark: sum, applied
// CHECK-LABEL: define {{.*}} @_omp_reduction_shuffle_and_reduce_func(
// CHECK: alloca [3 x i16], align 8
// CHECK: call i32 @__kmpc_shuffle_int32(
// CHECK: %[[PIECE:.*]] = call i32 @__kmpc_shuffle_int32(
// CHECK-NEXT: %[[NARROW:.*]] = trunc i32 %[[PIECE]] to i16
// CHECK-NEXT: store i16 %[[NARROW]],
void sum(void) {
  short sums[3] = {0};
#pragma omp target parallel reduction(+ : sums)
  sums[2]++;
}
