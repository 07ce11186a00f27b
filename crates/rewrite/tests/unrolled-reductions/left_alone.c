// build: gfx90a -O2
// build: sm_90 -O2

// remark: array, its variables take more than 256 bytes
int array(int *a, int n) {
  int counts[1000] = {0};
#pragma omp target parallel for reduction(+ : counts)
  for (int i = 0; i < n; i++) counts[a[i]]++;
  return counts[0];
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
