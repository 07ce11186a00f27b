// build: gfx90a -O2
// build: sm_90 -O2

// remark: narrow, a variable is not a 32- or 64-bit scalar, or its operator is not simple arithmetic
short narrow(short *a, int n) {
  short total = 0;
#pragma omp target parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// remark: array, a variable is not a 32- or 64-bit scalar, or its operator is not simple arithmetic
int array(int *a, int n) {
  int counts[1000] = {0};
#pragma omp target parallel for reduction(+ : counts)
  for (int i = 0; i < n; i++) counts[a[i]]++;
  return counts[0];
}

// A division may trap on what an absent lane sends.
#pragma omp declare reduction(ratio:int : omp_out /= omp_in) initializer(omp_priv = 1)
// remark: dividing, a variable is not a 32- or 64-bit scalar, or its operator is not simple arithmetic
int dividing(int *a, int n) {
  int total = 1;
#pragma omp target parallel for reduction(ratio : total)
  for (int i = 0; i < n; i++) total *= a[i];
  return total;
}

// remark: many, it has more than 4 variables
int many(int *x, int n) {
  int a = 0, b = 0, c = 0, d = 0, e = 0;
#pragma omp target parallel for reduction(+ : a, b, c, d, e)
  for (int i = 0; i < n; i++) a += x[i], b += i, c += 2, d += 3, e += 4;
  return a + b + c + d + e;
}

// remark: some_threads, the region has a num_threads clause
int some_threads(int *a, int n) {
  int total = 0;
#pragma omp target parallel for num_threads(5) reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// remark: conditional, the region has an `if` clause
int conditional(int *a, int n) {
  int total = 0;
#pragma omp target parallel for if (parallel : n > 8) reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}

// remark: repeated, it is inside a loop of its region
int repeated(int *a, int n) {
  int total = 0;
#pragma omp target parallel map(total)
  for (int round = 0; round < n; round++) {
#pragma omp for reduction(+ : total)
    for (int i = 0; i < n; i++) total += a[i];
  }
  return total;
}

// remark: generic, the kernel has a sequential part
int generic(int *a, int n) {
  int total = 0;
#pragma omp target map(total)
  {
    a[0] = 1;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < n; i++) total += a[i];
  }
  return total;
}
