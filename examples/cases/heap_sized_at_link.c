// The link gives the heap another size than the runtime was built with.
// set: runtime.heap-bytes=400_000_000
#include "check.h"

int main(void) {
  int fits = 0, overflows = 0;
#pragma omp target map(fits, overflows)
  {
    char *volatile large = malloc(280 << 20), *volatile more = malloc(120 << 20);
    fits = large != 0, overflows = more == 0;
    free(large);
  }
  expect("280 MiB fit", 0, fits, 1);
  expect("120 more do not", 0, overflows, 1);
  return verdict();
}
