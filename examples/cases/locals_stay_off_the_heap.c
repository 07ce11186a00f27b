// Locals whose address only goes to a function take none of the heap, however many threads have them.
// set: runtime.heap-bytes=4096
#include <omp.h>

#include "check.h"

#pragma omp begin declare target
void fill(double *scratch, int i) { scratch[i % 128] = i; }

double work(int i) {
  double scratch[128];
  fill(scratch, i);
#pragma omp barrier
  return scratch[i % 128];
}
#pragma omp end declare target

int main(void) {
  double sum = 0;
#pragma omp target parallel num_threads(128) reduction(+ : sum)
  sum += work(omp_get_thread_num());
  expect("sum", 0, sum, 127 * 64);
  return verdict();
}
