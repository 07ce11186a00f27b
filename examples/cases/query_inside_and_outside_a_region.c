// A query in a nested region is not answered by the same query outside it.
// set: link.opt-level=z
#include <omp.h>

#include "check.h"

int main(void) {
  // This kernel gives the routines more callers, so that they are not inlined.
  int other = 0, size[2] = {0}, level[2] = {0};
#pragma omp target parallel map(other) num_threads(3)
#pragma omp single
  other = omp_get_num_threads() + omp_get_level();
#pragma omp target parallel map(size, level) num_threads(8)
  if (omp_get_thread_num() == 0) {
    size[0] = omp_get_num_threads(), level[0] = omp_get_level();
#pragma omp parallel num_threads(1)
    size[1] = omp_get_num_threads(), level[1] = omp_get_level();
  }
  expect("other", 0, other, 4);
  expect("size", 0, size[0], 8), expect("size", 1, size[1], 1);
  expect("level", 0, level[0], 1), expect("level", 1, level[1], 2);
  return verdict();
}
