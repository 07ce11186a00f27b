// build: gfx90a -O2
// build: sm_90 -O2
// after: private-locals shared-locals thread-teams spmd-teams single-pass-distribute

// 416 teams of 512 threads fill 104 compute units, and 2,112 of 128 fill 132.
// GFX90A: _kernel_environment = {{.*}} { i8 0, i8 1, i8 2, i32 512, i32 512,
// GFX90A: "amdgpu-flat-work-group-size"="1,512"
// SM_90: _kernel_environment = {{.*}} { i8 0, i8 1, i8 2, i32 1, i32 128,
// SM_90: "devicertl-iterations-of-a-team"="128" {{.*}}"devicertl-teams"="2112"
// remark: sum, applied
int sum(int *a, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++) total += a[i];
  return total;
}
