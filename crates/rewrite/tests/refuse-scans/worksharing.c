// build: gfx90a -O2
// build: sm_90 -O0
// remark: scan, error: clang 22 compiles a `scan` in a `for` construct wrongly for a GPU; put the scan on a `simd` loop, or write the two passes by hand
void scan(int *in, int *out) {
#pragma omp target map(in[:64], out[:64])
  {
    int sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
    for (int i = 0; i < 64; i++) {
      sum += in[i];
#pragma omp scan inclusive(sum)
      out[i] = sum;
    }
  }
}
