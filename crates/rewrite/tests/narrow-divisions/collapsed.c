// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute unrolled-reductions
// after: direct-regions

// remark: cube, applied
// CHECK: [[FITS:%[0-9]+]] = icmp ult i64 %{{[0-9]+}}, 2147483648
// CHECK: br i1 [[FITS]]
// CHECK: sdiv i64
// CHECK: udiv i32
// CHECK: select i1 false, i64
// CHECK: select i1 true, i64
void cube(int *a, int n) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) a[(i * n + j) * n + k] = i + j + k;
}
