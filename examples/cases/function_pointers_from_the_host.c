// The host's pointers to `declare target indirect` functions can be called in a kernel, beside the device's own.
// needs cc: clang does not translate them
#include "check.h"

int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
#pragma omp declare target to(twice, square) indirect

int main(void) {
  int (*table[2])(int) = {twice, square}, values[100];
#pragma omp target teams distribute parallel for map(to : table) map(from : values)
  for (int i = 0; i < 100; i++) {
    int (*volatile own)(int) = twice;
    values[i] = own(table[i & 1](i));
  }
  for (int i = 0; i < 100; i++) expect("values", i, values[i], 2 * table[i & 1](i));
  return verdict();
}
