// With -g, a team's copy of a reduction variable is right when functions and regions use it.
// flags: -g
// needs cc: clang puts a section's copy over its pointer, and a scalar's on the main thread's stack
#include <stdio.h>

static void add(double *cell, int term) { *cell += term; }

static void add_five(unsigned char *count) {
#pragma omp parallel for reduction(+ : count[0:1])
  for (int i = 0; i < 5; i++) count[0] += 1;
}

int main(void) {
  double cells[5] = {1, 1, 1, 1, 1}, *sums = cells;
#pragma omp target teams distribute num_teams(3) reduction(+ : sums[1:4])
  for (int i = 0; i < 8; i++) add(&sums[1 + i % 4], i);
  int is_right = cells[0] == 1 && cells[1] == 5 && cells[4] == 11;

  short little[1] = {3}, *one = little;
  long other = 0;
#pragma omp target teams num_teams(3) reduction(+ : one[0:1], other)
  {
    other += 2;
#pragma omp parallel
#pragma omp single
    one[0] += 1;
  }
  is_right &= little[0] == 3 + other / 2 && other > 0;

  unsigned char count = 0, teams = 0;
#pragma omp target teams num_teams(4) reduction(+ : count, teams)
  {
    teams += 1;
    add_five(&count);
  }
  is_right &= count == 5 * teams && teams > 0;
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
