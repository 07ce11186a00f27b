// An allocator whose fallback is abort_fb stops the program when its pool runs out.
// traps: abort_fb
#include "check.h"

int main(void) {
#pragma omp target
  {
    omp_alloctrait_t traits[] = {{omp_atk_pool_size, 64}, {omp_atk_fallback, omp_atv_abort_fb}};
    void *volatile block = omp_alloc(65, omp_init_allocator(omp_default_mem_space, 2, traits));
    (void)block;
  }
  return verdict();
}
