// build: gfx90a -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute

// CHECK: "devicertl-iterations-of-a-team"="1" {{.*}}"devicertl-teams"="3328"
// remark: rows, applied
void rows(int *a, int n) {
#pragma omp target teams distribute thread_limit(64)
  for (int row = 0; row < n; row++) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[row * n + i];
    a[row] = sum;
  }
}
