// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions

#pragma omp declare reduction(biased:int : omp_out += omp_in + 1) initializer(omp_priv = -1)
float others(int *a, int n) {
  int product = 1, biased = 0;
  long wide = 0;
  float real = 0;
#pragma omp target parallel for reduction(* : product) reduction(+ : wide, real) reduction(biased : biased)
  for (int i = 0; i < n; i++) real = wide = product = biased = a[i];
  return product + biased + wide + real;
}
