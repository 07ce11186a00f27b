// Neither the size of the grid nor the last step may wrap a 32-bit counter round into the range.
// build: gfx90a -O2
// build: sm_90 -O2

// remark: with_int, applied
// CHECK-LABEL: define {{.*}}_with_int_l{{[0-9]+}}_omp_outlined
// CHECK-COUNT-1: call i32 @llvm.uadd.sat.i32
// CHECK-NOT: .sat.
// CHECK: ret void
void with_int(int *a, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: with_unsigned, applied
// CHECK-LABEL: define {{.*}}_with_unsigned_l{{[0-9]+}}_omp_outlined
// CHECK-COUNT-4: call i32 @llvm.uadd.sat.i32
void with_unsigned(int *a, unsigned n) {
#pragma omp target teams distribute parallel for
  for (unsigned i = 0; i < n; i++) a[i] = 1;
}

// remark: with_any_teams, applied
// CHECK-LABEL: define {{.*}}_with_any_teams_l{{[0-9]+}}_omp_outlined
// CHECK-COUNT-2: call i64 @llvm.umin.i64(i64 %{{[0-9]+}}, i64 4294967295)
void with_any_teams(int *a, int n, int teams) {
#pragma omp target teams distribute parallel for num_teams(teams)
  for (int i = 0; i < n; i++) a[i] = 1;
}

// remark: with_long, applied
// CHECK-LABEL: define {{.*}}_with_long_l{{[0-9]+}}_omp_outlined
// CHECK-NOT: .sat.
// CHECK: ret void
void with_long(int *a, long n) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) a[i] = 1;
}
