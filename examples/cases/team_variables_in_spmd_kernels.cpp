// A team has one copy of the variables of its `target` and `teams` clauses, whatever its threads do to them.
// needs cc: in an SPMD kernel clang gives each thread its own
#include "check.h"

struct Tally {
  int cells[2] = {0, 0}, *first = cells;
  Tally() = default;
  Tally(const Tally &other) : cells{other.cells[0], other.cells[1]} {}
};

int main(int argc, char **) {
  int sum = 3, n = 999 + argc;
#pragma omp target teams num_teams(5) reduction(+ : sum)
#pragma omp distribute parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    sum += 1;
  }
  expect("reduction", 0, sum, 1003);

  int last = -1, index = -1;
#pragma omp target teams distribute parallel for num_teams(3) lastprivate(last, index) map(from : last, index)
  for (index = 0; index < n; index++) last = 2 * index;
  expect("lastprivate", 0, last, 1998), expect("lastprivate", 1, index, 1000);

  int scalar = 10, large[500] = {20}, total = 30, seen[4] = {0};
  Tally tally;
#pragma omp target firstprivate(large, tally) map(seen)
#pragma omp parallel num_threads(70)
  {
#pragma omp atomic
    scalar++;
#pragma omp atomic
    large[0]++;
#pragma omp atomic
    ++*tally.first;
#pragma omp for reduction(+ : total)
    for (int i = 0; i < 70; i++) total++;
#pragma omp masked filter(69)
    seen[0] = scalar, seen[1] = large[0], seen[2] = total, seen[3] = tally.cells[0];
  }
  for (int i = 0; i < 3; i++) expect("firstprivate", i, seen[i], 80 + 10 * i);
  expect("firstprivate", 3, seen[3], 70);
  return verdict();
}
