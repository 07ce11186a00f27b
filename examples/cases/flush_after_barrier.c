// The last team to count itself reads what all teams wrote, so the flush after each kind of barrier stays.
#include <omp.h>

#include "check.h"

enum { TEAMS = 8, THREADS = 64 };

#pragma omp begin declare target
static void sum_if_last(const int *data, int *count, int *sum) {
  int earlier;
#pragma omp flush
#pragma omp atomic capture
  earlier = (*count)++;
  if (earlier == TEAMS - 1) {
#pragma omp flush
    for (int i = 0; i < TEAMS * THREADS; i++) *sum += data[i];
  }
}
#pragma omp end declare target

int main(void) {
  int data[TEAMS * THREADS], counts[2] = {0}, sums[2] = {0};
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(from : data) map(counts, sums)
#pragma omp parallel
  {
    data[omp_get_team_num() * THREADS + omp_get_thread_num()] = 1;
#pragma omp barrier
#pragma omp master
    sum_if_last(data, &counts[0], &sums[0]);
  }
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(from : data) map(counts, sums)
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < THREADS; i++) data[omp_get_team_num() * THREADS + i] = 1;
#pragma omp single nowait
    sum_if_last(data, &counts[1], &sums[1]);
  }
  for (int i = 0; i < 2; i++) expect("sum", i, sums[i], TEAMS * THREADS);
  return verdict();
}
