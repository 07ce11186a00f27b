// The stride of a 32-bit loop does not wrap round, however few iterations each team has left.
// needs cc: stock clang's optimized loops go without the guard
#include <limits.h>
#include <omp.h>

#include "check.h"

// The calls that clang makes for `schedule(static, 1000)`, so that the loop can start near its end.
#pragma omp begin declare target
int __kmpc_global_thread_num(void *);
void __kmpc_for_static_init_4(void *, int, int, int *, int *, int *, int *, int, int);
#pragma omp end declare target

int main(int argc, char **argv) {
  enum { STATIC_CHUNKED = 33, COUNT = 5000 };
  long visits = 0, end = INT_MAX - argc;
#pragma omp target parallel num_threads(7) reduction(+ : visits)
  {
    int last, lower = end - COUNT + 1, upper = end, stride;
    __kmpc_for_static_init_4(0, __kmpc_global_thread_num(0), STATIC_CHUNKED, &last, &lower, &upper,
                             &stride, 1, 1000);
    for (int rounds = 0; lower <= (upper = upper > end ? end : upper) && rounds < 9; rounds++) {
      visits += upper - lower + 1;
      lower = (unsigned)lower + stride, upper = (unsigned)upper + stride;
    }
  }
  expect("visits", 0, visits, COUNT);
  return verdict();
}
