// build: gfx90a -O2 -DCOUNTER=int
// build: sm_90 -O0 -DCOUNTER=unsigned
// remark: fill, applied
// CHECK: @__devicertl_guards_loops = hidden {{.*}}addrspace(1) constant i32 1
void fill(COUNTER count, int *out) {
#pragma omp target parallel for schedule(static, 4)
  for (COUNTER i = 0; i < count; i++) out[i] = i;
}
