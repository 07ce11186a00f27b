// build: gfx90a -O2
// build: sm_90 -O3
// remark: fill, applied
// CHECK: call void @__kmpc_parallel_60({{.*}}_adapter,
// CHECK: define internal void @{{.*}}_adapter(ptr %0, ptr %1, ptr %2, ptr %3)
// CHECK: ptrtoint ptr %{{[23]}} to i64
void fill(int value, int *out) {
#pragma omp target parallel firstprivate(value)
  out[0] = value;
}
