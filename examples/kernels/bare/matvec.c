// matvec with a team for each row and a sum over the team.
#include "bare.h"

enum { COLS = 256 };

int main(int argc, char **argv) {
  int rows = problem_size(argc, argv, 4096) / COLS, reps = repeats(argc, argv), n = rows * COLS;
  double *a = malloc(n * sizeof *a), x[COLS], *y = malloc(rows * sizeof *y);
  for (int i = 0; i < n; i++) a[i] = i % 11;
  for (int c = 0; c < COLS; c++) x[c] = c % 3;
#pragma omp target data map(to : a[:n], x) map(from : y[:rows])
  for (int r = 0; r < reps; r++) {
#pragma omp target teams ompx_bare num_teams(teams_for(n)) thread_limit(THREADS)
    for (int row = TEAM; row < rows; row += TEAMS) {
      double sum = 0;
      for (int c = THREAD; c < COLS; c += THREADS) sum += a[row * COLS + c] * x[c];
      sum = team_sum(sum);
      if (THREAD == 0) y[row] = sum;
      BARRIER(); // The next row reuses the slots.
    }
  }
  for (int row = 0; row < rows; row++) {
    double want = 0;
    for (int c = 0; c < COLS; c++) want += a[row * COLS + c] * x[c];
    expect("y", row, y[row], want);
  }
  return verdict();
}
