// build: sm_90 -O2
// remark: combined, applied
// CHECK: call void @__devicertl_add_float(
void combined(float sum) {
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 64; i++) sum += i;
}

// remark: generic, an atomic addition would take subnormal floats for zero
void generic(float sum) {
#pragma omp target teams distribute reduction(+ : sum)
  for (int i = 0; i < 64; i++) sum += i;
}
