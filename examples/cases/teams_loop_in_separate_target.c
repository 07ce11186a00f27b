// Each iteration of a `teams loop` runs once, with or without a region inside it.
// needs cc: clang compiles it as if every thread had an iteration of its own
#include "check.h"

int main(void) {
  int hits[300] = {0}, rows[5] = {0}, sum = 0;
#pragma omp target map(hits, sum)
#pragma omp teams loop num_teams(2) reduction(+ : sum)
  for (int i = 0; i < 300; i++) hits[i] += 1, sum += 1;
  for (int i = 0; i < 300; i++) expect("hits", i, hits[i], 1);
  expect("sum", 0, sum, 300);

#pragma omp target map(rows)
#pragma omp teams loop num_teams(2)
  for (int i = 0; i < 5; i++) {
    int row = i;
#pragma omp parallel for reduction(+ : row)
    for (int j = 0; j < 100; j++) row += i;
    rows[i] += row;
  }
  for (int i = 0; i < 5; i++) expect("rows", i, rows[i], 101 * i);
  return verdict();
}
