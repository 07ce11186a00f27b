// build: gfx90a -O2
// build: sm_90 -O2 -g
// remark: dynamic, applied
// remark: nonmonotonic, applied
// remark: chunked_teams, applied
// CHECK: define
// CHECK-NOT: llvm.loop.parallel_accesses
#pragma omp begin declare target
void dynamic(short *counts, const int *bins, int n) {
#pragma omp for schedule(dynamic, 16)
  for (int i = 0; i < n; i++) counts[bins[i]]++;
}

void nonmonotonic(short *counts, const int *bins, int n) {
#pragma omp for schedule(nonmonotonic : static, 16)
  for (int i = 0; i < n; i++) counts[bins[i]]++;
}

void chunked_teams(short *counts, const int *bins, int n) {
#pragma omp distribute dist_schedule(static, 16)
  for (int i = 0; i < n; i++) counts[bins[i]]++;
}
#pragma omp end declare target
