// A function fills its caller's variable-length array.
// skip gfx90a-O2-stock: the back end gives the callee an address that is scaled by 64
#include "check.h"

#pragma omp begin declare target
__attribute__((noinline)) static void fill(int *values, int count) {
  for (int i = 0; i < count; i++) values[i] = 5 + i;
}

__attribute__((noinline)) static int sum_of_ends(int length) {
  int values[length];
  fill(values, length);
  return values[0] + values[length - 1];
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int sums[4];
#pragma omp target parallel for map(from : sums)
  for (int i = 0; i < 4; i++) sums[i] = sum_of_ends(argc + i);
  for (int i = 0; i < 4; i++) expect("sum", i, sums[i], 9 + argc + i);
  return verdict();
}
