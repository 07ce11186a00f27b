// One has only pointers, and the other is not to be inlined.
// build: gfx90a -O2 -DVALUE=1 -DCLAUSE=
// build: sm_90 -O0 -DVALUE=value -DCLAUSE=firstprivate(value)
void fill(int value, int *out) {
#pragma omp target parallel CLAUSE
  out[0] = VALUE;
}
