// Stock clang gives the runtime no sizes for copyprivate, so a variable past the limit must trap.
// skip -cc: the link stage passes the size
// traps: larger than 4096 bytes
#include "check.h"

enum { N = 1200 };

int main(void) {
  int wrong = 0;
#pragma omp target parallel num_threads(3) reduction(+ : wrong)
  {
    int table[N];
#pragma omp single copyprivate(table)
    for (int i = 0; i < N; i++) table[i] = i;
    wrong += table[N - 1 - omp_get_thread_num()] != N - 1 - omp_get_thread_num();
  }
  expect("threads without the values", 0, wrong, 0);
  return verdict();
}
