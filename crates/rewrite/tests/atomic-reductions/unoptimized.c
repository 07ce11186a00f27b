// build: gfx90a -O0

// remark: sum, it is compiled at -O0, or is in a function that its kernel calls
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
