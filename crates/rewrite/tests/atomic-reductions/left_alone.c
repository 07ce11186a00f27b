// build: gfx90a -O2
// build: sm_90 -O2

// remark: product, an operator has no atomic form
int product(int *a, int n) {
  int total = 1;
#pragma omp target teams distribute parallel for reduction(* : total)
  for (int i = 0; i < n; i++) total *= a[i];
  return total;
}

// One variable is enough to keep the buffer.
// remark: mixed, an operator has no atomic form
float mixed(float *a, int n) {
  float product = 1, sum = 0;
#pragma omp target teams distribute parallel for reduction(* : product) reduction(+ : sum)
  for (int i = 0; i < n; i++) product *= a[i], sum += a[i];
  return product + sum;
}

// remark: generic_minimum, an operator has no atomic form
float generic_minimum(float *a, int n) {
  float least = 0;
#pragma omp target teams distribute reduction(min : least)
  for (int i = 0; i < n; i++) least = a[i] < least ? a[i] : least;
  return least;
}

// remark: narrow, a variable is not a 32- or 64-bit scalar, or its operator is not simple arithmetic
char narrow(char *a, int n) {
  char total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// A team that starts late would read what others have added.
#pragma omp declare reduction(seeded:int : omp_out |= omp_in) initializer(omp_priv = omp_orig)
// remark: reads_original, a variable is not mapped directly, or the kernel uses it outside the reduction
int reads_original(int *a, int n) {
  int total = 1;
#pragma omp target teams distribute parallel for reduction(seeded : total)
  for (int i = 0; i < n; i++) total |= a[i];
  return total;
}

typedef struct __attribute__((packed)) {
  int count;
  long sum;
} Packed;
#pragma omp declare reduction(both:Packed : omp_out.count += omp_in.count, omp_out.sum += omp_in.sum)
// remark: misaligned, a variable is not a 32- or 64-bit scalar, or its operator is not simple arithmetic
long misaligned(int *a, int n) {
  Packed total = {0};
#pragma omp target teams distribute parallel for reduction(both : total)
  for (int i = 0; i < n; i++) total.count++, total.sum += a[i];
  return total.sum;
}
