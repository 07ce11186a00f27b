// build: gfx90a -O2
#pragma omp begin declare target
// remark: descend, applied
// CHECK-DAG: load volatile i64, {{.*}} @recursive.local.bytes
void descend(void) {
  int again;
#pragma omp parallel
  again = 1;
  if (again) descend();
}

// remark: aligns, applied
// CHECK-DAG: call align 256 ptr @__kmpc_alloc_shared(i64 256)
// CHECK-DAG: call void @__kmpc_free_shared({{.*}}, i64 256)
void aligns(long *out) {
  _Alignas(64) char buffer[3];
#pragma omp parallel firstprivate(out)
  *out = (long)buffer % 64;
}
#pragma omp end declare target

// remark: reduces, applied
// CHECK-DAG: call align 16 ptr @__kmpc_alloc_shared(i64 8)
void reduces(int *sums) {
#pragma omp target teams distribute reduction(+ : sums[:4])
  for (int i = 0; i < 8; i++)
#pragma omp parallel
#pragma omp for reduction(+ : sums[:4])
    for (int j = 0; j < 4; j++) sums[j]++;
}
