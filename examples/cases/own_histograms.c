// A thread or a team may update one element in several of its iterations, whatever the schedule.
// needs cc: clang tells the vectorizer that these loops' iterations are independent
#include "check.h"

enum { N = 256, WORKERS = 4, BINS = 4 };

static void expect_all_counted(const char *what, short counts[][BINS]) {
  for (int bin = 0; bin < BINS; bin++) {
    int sum = 0;
    for (int worker = 0; worker < WORKERS; worker++) sum += counts[worker][bin];
    expect(what, bin, sum, N / BINS);
  }
}

int main(void) {
  static short dynamic[WORKERS][BINS], guided[WORKERS][BINS], of_teams[WORKERS][BINS];
  int n = N, bins[N];
  for (int i = 0; i < N; i++) bins[i] = i / 8 % BINS;
#pragma omp target parallel num_threads(WORKERS)
  {
    int me = omp_get_thread_num();
#pragma omp for schedule(dynamic, 16)
    for (int i = 0; i < n; i++) dynamic[me][bins[i]]++;
#pragma omp for schedule(guided)
    for (int i = 0; i < n; i++) guided[me][bins[i]]++;
  }
#pragma omp target teams num_teams(WORKERS)
  {
    int me = omp_get_team_num();
#pragma omp distribute dist_schedule(static, 32)
    for (int i = 0; i < n; i++) of_teams[me][bins[i]]++;
  }
  expect_all_counted("dynamic", dynamic);
  expect_all_counted("guided", guided);
  expect_all_counted("teams", of_teams);
  return verdict();
}
