// saxpy as a grid-stride loop.
#include "bare.h"

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, 4096), reps = repeats(argc, argv);
  float *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  for (int i = 0; i < n; i++) x[i] = i % 100, y[i] = 1;
#pragma omp target data map(to : x[:n]) map(tofrom : y[:n])
  for (int r = 0; r < reps; r++) {
#pragma omp target teams ompx_bare num_teams(teams_for(n)) thread_limit(THREADS)
    for (unsigned i = TEAM * THREADS + THREAD; i < n; i += TEAMS * THREADS) y[i] += 2.0f * x[i];
  }
  for (int i = 0; i < n; i++) expect("y", i, y[i], 1 + 2.0 * reps * (i % 100));
  return verdict();
}
