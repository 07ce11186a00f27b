// A routine with a reduction of its own works inside a parallel loop. All its shared locals have
// one size, which once let the optimizer lose that size.
#include "check.h"

enum { N = 40 };

static int sum_below(int n) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}

int main(void) {
  int sums[N];
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(16) map(from : sums)
  for (int i = 0; i < N; i++) sums[i] = sum_below(i);
  for (int i = 0; i < N; i++) expect("sums", i, sums[i], i * (i - 1) / 2);
  return verdict();
}
