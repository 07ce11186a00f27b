// build: gfx90a -O2
// build: sm_90 -O0
// remark: fill, applied
// CHECK: call i32 @__devicertl_sequential_team()
void fill(int *out) {
#pragma omp target
#pragma omp parallel
  out[0] = 1;
}
