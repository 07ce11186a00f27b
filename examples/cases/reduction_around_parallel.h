// A teams reduction over rows, each of which is summed by a parallel reduction.
#include "check.h"

int main(void) {
  long total = 0;
#pragma omp target teams distribute num_teams(4) reduction(+ : total)
  for (int row = 0; row < 7; row++) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int k = 0; k < 29; k++) sum += row * 29 + k;
    total += sum;
  }
  expect("total", 0, total, 203 * 101);
  return verdict();
}
