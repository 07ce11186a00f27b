// build: gfx90a -O0

// remark: fill, it is compiled at -O0, or its loop is in a function that it calls
void fill(int *a, int n) {
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) a[i] = i;
}
