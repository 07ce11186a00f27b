// build: gfx90a -O2
// remark: choose, applied
// CHECK: %[[CHOSEN:.*]] = call {{.*}} @__kmpc_alloc_shared(
// CHECK-NEXT: call void @llvm.var.annotation.p0.p0(ptr %[[CHOSEN]],
#include <omp.h>
void choose(int *out) {
#pragma omp target map(out[:1])
  {
    int chosen;
#pragma omp parallel
    if (omp_get_thread_num() == 5) chosen = omp_get_thread_num();
    *out = chosen;
  }
}
