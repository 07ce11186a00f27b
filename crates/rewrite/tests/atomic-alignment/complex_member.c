// build: gfx90a -O2
// remark: add, applied
// remark: add, applied
// CHECK: load atomic i64, {{.*}} align 8
// CHECK: cmpxchg {{.*}} align 8
struct Total {
  float _Complex sum;
  long count;
};

#pragma omp begin declare target
void add(struct Total *total, float _Complex term) {
#pragma omp atomic
  total->sum += term;
}
#pragma omp end declare target
