// build: gfx90a -O2
// remark: small, applied
// CHECK-LABEL: define {{.*}}_small_l{{[0-9]+}}(
// CHECK-NOT: llvm.memset
// CHECK: store [6 x i64] zeroinitializer
void small(long *out) {
#pragma omp target map(out[:6])
  {
    __builtin_memset(out, 0, 48);
#pragma omp parallel firstprivate(out)
    out[0] = 1;
  }
}

// remark: large, applied
// CHECK-LABEL: define {{.*}}_large_l{{[0-9]+}}(
// CHECK: asm sideeffect
// CHECK-NEXT: @llvm.memset
void large(long *out) {
#pragma omp target map(out[:600])
  {
    __builtin_memset(out, 0, 4800);
#pragma omp parallel firstprivate(out)
    out[0] = 1;
  }
}
