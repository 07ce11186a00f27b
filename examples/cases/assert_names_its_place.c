// A failed assertion prints its place and text before the kernel stops.
// traps: assert_names_its_place.c:9: int main(void): Assertion `omp_get_thread_num() != 37' failed.
#include "check.h"
#include <assert.h>

int main(void) {
#pragma omp target parallel num_threads(70)
  {
    assert(omp_get_thread_num() != 37);
  }
  return verdict();
}
