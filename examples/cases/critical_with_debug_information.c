// With -g too, an update under `critical` is not moved out of it.
// needs cc: clang marks the shared variables noalias
// flags: -g
#include "check.h"

int main(int argc, char **argv) {
  int count = 0, n = 999 + argc;
#pragma omp target parallel for map(count) num_threads(128)
  for (int i = 0; i < n; i++)
    if (i % 7 == 0) {
#pragma omp critical
      count += 1;
    }
  expect("count", 0, count, 143);
  return verdict();
}
