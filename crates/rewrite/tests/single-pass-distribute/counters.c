// The last step, as long as the grid, must not wrap a 32-bit counter round into the range.
// build: gfx90a -O0
// build: sm_90 -O0

// remark: with_int, applied
// CHECK-LABEL: define {{.*}}_with_int_l{{[0-9]+}}_omp_outlined_omp_outlined(
// CHECK: call i32 @llvm.sadd.sat.i32
void with_int(int *a, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: with_unsigned, applied
// CHECK-LABEL: define {{.*}}_with_unsigned_l{{[0-9]+}}_omp_outlined_omp_outlined(
// CHECK: call i32 @llvm.uadd.sat.i32
void with_unsigned(int *a, unsigned n) {
#pragma omp target teams distribute parallel for
  for (unsigned i = 0; i < n; i++) a[i] = 1;
}

// remark: with_long, applied
// CHECK-LABEL: define {{.*}}_with_long_l{{[0-9]+}}_omp_outlined_omp_outlined(
// CHECK-NOT: .sat.
// CHECK: ret void
void with_long(int *a, long n) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) a[i] = 1;
}
