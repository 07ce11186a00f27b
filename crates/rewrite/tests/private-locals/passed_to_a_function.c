// build: gfx90a -O0
// build: sm_90 -O2
// remark: work, applied
// CHECK-LABEL: @work(
// CHECK: alloca [1024 x i8], align 16
// CHECK-NOT: call {{.*}} @__kmpc_{{alloc|free}}_shared
#pragma omp begin declare target
void fill(double *scratch, int i) { scratch[i] = i; }
double work(int i) {
  double scratch[128];
  fill(scratch, i);
  return scratch[0];
}
#pragma omp end declare target
