// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals

// Every thread has to take the same branch, so all read one sum.
// CHECK: @team.variable = internal addrspace(3) global [4 x i8] undef
// The region writes this one.
// CHECK: @team.variable{{.*}} = internal addrspace(3) global [128 x i8] undef

// remark: decides, applied
void decides(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    if (sum > 0) a[row] = 0;
  }
}

// remark: tiles, applied
void tiles(int *a, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
    int tile[32];
#pragma omp parallel for
    for (int i = 0; i < 32; i++) tile[i] = a[i];
    a[row] = tile[row % 32];
  }
}
