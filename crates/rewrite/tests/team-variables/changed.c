// build: gfx90a -O2
// build: sm_90 -O0
// remark: count, applied
// CHECK: @team.variable = {{.*}} addrspace(3) global [4 x i8]
// CHECK: store ptr {{.*}} @team.captures
// CHECK: call void @__kmpc_barrier_simple_spmd(
// CHECK: load ptr, {{.*}} @team.captures
// CHECK: call void @__kmpc_parallel_60(
void count(int total) {
#pragma omp target teams private(total)
#pragma omp parallel
#pragma omp atomic
  total++;
}
