// A local that a region shares keeps an alignment that its type does not have.
// needs cc: clang records only the variable's size
#include <stdint.h>

#include "check.h"

int main(void) {
  int offset = -1;
#pragma omp target map(offset)
  {
    char before[3];
    _Alignas(128) char aligned[3];
#pragma omp parallel num_threads(2)
#pragma omp master
    {
      char *volatile seen[] = {before, aligned};
      offset = (uintptr_t)seen[1] % 128;
    }
  }
  expect("offset", 0, offset, 0);
  return verdict();
}
