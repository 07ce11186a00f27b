// build: gfx90a -O2
// remark: descend_omp_outlined, applied
// remark: descend_omp_outlined_wrapper, applied
// CHECK: ; Function Attrs:
// CHECK-NOT: norecurse
// CHECK: define internal void @descend_omp_outlined(
#pragma omp begin declare target
void descend(int depth) {
#pragma omp parallel
  if (depth) descend(depth - 1);
}
#pragma omp end declare target
