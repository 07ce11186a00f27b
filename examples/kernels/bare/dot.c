// dot as a grid-stride loop, a sum over the team and one atomic for each team.
#include "bare.h"

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, 4096), reps = repeats(argc, argv);
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y), want = 0;
  for (int i = 0; i < n; i++) x[i] = i % 7, y[i] = i % 5, want += x[i] * y[i];
#pragma omp target data map(to : x[:n], y[:n])
  for (int r = 0; r < reps; r++) {
    double sum = 0;
#pragma omp target teams ompx_bare num_teams(teams_for(n)) thread_limit(THREADS) map(tofrom : sum)
    {
      double own = 0;
      for (unsigned i = TEAM * THREADS + THREAD; i < n; i += TEAMS * THREADS) own += x[i] * y[i];
      own = team_sum(own);
      if (THREAD == 0) {
#pragma omp atomic
        sum += own;
      }
    }
    expect("sum", r, sum, want);
  }
  return verdict();
}
