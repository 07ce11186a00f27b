// build: gfx90a -O2
// build: sm_90 -O0
// remark: work, applied
// CHECK: %[[BLOCK:.*]] = call {{.*}} @__kmpc_alloc_shared(i64 32)
// CHECK: call void @__kmpc_free_shared(ptr %[[BLOCK]], i64 32)
#include <omp.h>
#pragma omp begin declare target
int work(int i) {
  int scratch[8];
#pragma omp allocate(scratch) allocator(omp_large_cap_mem_alloc)
  scratch[i] = i;
  return scratch[0];
}
#pragma omp end declare target
