// clang gives each thread its own copy of a scan's buffer.
// needs cc: only `cc` can tell
// refused: main:11
// refused: put the scan on a `simd` loop
#include "check.h"

enum { N = 200 };

int main(void) {
  int running[N], total = 0;
#pragma omp target map(from : running) map(total)
#pragma omp parallel for reduction(inscan, + : total)
  for (int i = 0; i < N; i++) {
    total += i;
#pragma omp scan inclusive(total)
    running[i] = total;
  }
  for (int i = 0; i < N; i++) expect("running", i, running[i], i * (i + 1) / 2);
  return verdict();
}
