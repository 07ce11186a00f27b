// build: sm_90 -O2 -fdenormal-fp-math=preserve-sign
// build: gfx90a -O2
// remark: combined, applied
// CHECK: atomicrmw fadd {{.*}} float
void combined(float sum) {
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 64; i++) sum += i;
}
