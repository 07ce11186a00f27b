// A chunk times the number of workers may overflow the loop's type; each iteration still runs once.
#include "check.h"
#include <limits.h>

enum { N = 90 };

int main(int argc, char **argv) {
  int hits[N] = {0}, n = N * argc, huge = INT_MAX / argc, last = -1;
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(20) \
    dist_schedule(static, 1 << 30) map(tofrom : hits)
  for (int i = 0; i < n; i++) hits[i] += 1;
#pragma omp target parallel num_threads(20) map(tofrom : hits, last)
  {
#pragma omp for schedule(static, huge) lastprivate(last)
    for (int i = 0; i < n; i++) hits[i] += 10, last = i;
#pragma omp for schedule(dynamic, huge)
    for (int i = 0; i < n; i++) hits[i] += 100;
#pragma omp for schedule(guided, huge)
    for (unsigned i = 0; i < (unsigned)n; i++) hits[i] += 1000;
  }
  expect("last", 0, last, N - 1);
  for (int i = 0; i < N; i++) expect("hits", i, hits[i], 1111);
  return verdict();
}
