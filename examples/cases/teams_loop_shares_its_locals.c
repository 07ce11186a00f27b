// A parallel region reads the locals of the `teams loop` around it.
// needs cc: clang leaves them on the stack of the team's main thread
#include <stdio.h>

int main(void) {
  int cells[6][50];
#pragma omp target teams loop num_teams(3) map(from : cells)
  for (int i = 0; i < 6; i++) {
    int first = 100 * i, *row = cells[i];
#pragma omp parallel
#pragma omp loop bind(parallel)
    for (int j = 0; j < 50; j++) row[j] = first + j;
  }
  int is_right = 1;
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 50; j++) is_right &= cells[i][j] == 100 * i + j;
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
