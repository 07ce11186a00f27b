// build: gfx90a -O2
// build: sm_90 -O0
#include <omp.h>
#pragma omp begin declare target
int work(int i) {
  static int kept[8];
  static int raw[8] __attribute__((loader_uninitialized));
  int of_team[8];
#pragma omp allocate(of_team) allocator(omp_pteam_mem_alloc)
  return of_team[i] = raw[i] = kept[i]++;
}
#pragma omp end declare target
