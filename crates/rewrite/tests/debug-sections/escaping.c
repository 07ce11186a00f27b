// build: gfx90a -O2 -g
// build: sm_90 -O0 -g
// remark: total, applied
// CHECK: %[[COPY:.*]] = call {{.*}}@__kmpc_alloc_shared(i64 48)
// CHECK-NOT: load ptr, ptr %[[COPY]],
// CHECK: @__kmpc_free_shared(ptr %[[COPY]], i64 48)
#pragma omp begin declare target
void add(double *cell);
#pragma omp end declare target

void total(double *sums) {
#pragma omp target teams distribute reduction(+ : sums[0:6])
  for (int i = 0; i < 6; i++) add(&sums[i]);
}
