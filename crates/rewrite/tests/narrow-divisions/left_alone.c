// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions

void varying_divisor(long *a, long n) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) a[i] = i / a[i];
}

void unbounded_dividend(long *a, long n) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) a[i] = (i * i) / n + (i - 5) / n;
}

void power_of_two(long *a, long n) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) a[i] = i / 64;
}

void own_loop(long *a, unsigned long first, unsigned long n) {
#pragma omp target
  for (unsigned long i = first; i < n; i++) a[0] += i / n;
}

#define TEN(code) code code code code code code code code code code
// remark: long_body, the loop's body is long
void long_body(long *a, long n) {
#pragma omp target teams distribute parallel for
  for (long i = 0; i < n; i++) {
    a[i] = i / n;
    TEN(TEN(a[i] = a[i] * a[i + 1] + a[i + 2];))
  }
}
