// A reduction over a section of a pointer, by the teams and again by their threads.
// needs cc: clang leaves the team's pointer on the main thread's stack
#include "check.h"

int main(void) {
  int a[3] = {0, 1, 2}, *p = a;
#pragma omp target teams distribute num_teams(2) reduction(+ : p[1 : 2])
  for (int i = 0; i < 2; i++) {
#pragma omp parallel
#pragma omp for reduction(+ : p[1 : 2])
    for (int j = 0; j < 8; j++) p[1 + j % 2] += 1;
  }
  expect("a", 0, a[0], 0), expect("a", 1, a[1], 9), expect("a", 2, a[2], 10);
  return verdict();
}
