// A function that stays a call has its effect, although every caller passes it the same variable.
// needs cc: OpenMPOpt deletes the call
#include <stdio.h>

#pragma omp begin declare target
static long total;
__attribute__((noinline)) void add_to_global(long *sum, int term) { *sum += term; }
__attribute__((noinline)) void add_to_shared(long *sum, int term) { *sum += term; }
#pragma omp end declare target

int main(int argc, char **argv) {
  long seen = 0;
#pragma omp target map(seen)
  {
    long shared = total = 3;
    add_to_global(&total, argc * 10);
    add_to_shared(&shared, argc * 100);
#pragma omp parallel num_threads(2)
#pragma omp single
    seen = total + shared;
  }
  puts(seen == 6 + argc * 110 ? "PASS" : "FAIL");
  return seen != 6 + argc * 110;
}
