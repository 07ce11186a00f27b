// build: gfx90a -O2 -DCOUNTER=int
// runtime lacks: __devicertl_guards_loops
// remark: fill, this runtime has no guard, so a loop of nearly 2³¹ iterations needs a 64-bit counter
void fill(COUNTER count, int *out) {
#pragma omp target parallel for schedule(static, 4)
  for (COUNTER i = 0; i < count; i++) out[i] = i;
}
