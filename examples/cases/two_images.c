// A shared library prints from the device, and the program's own image has a critical section.
// with: printing_library.c:shared
// skip O0-stock: nothing then deletes the unused RPC client, as with LLVM's runtime
// prints: from the library
#include "check.h"

void greet(void);

int main(void) {
  int count = 0;
#pragma omp target parallel map(count) num_threads(8)
#pragma omp critical
  count++;
  greet();
  expect("count", 0, count, 8);
  return verdict();
}
