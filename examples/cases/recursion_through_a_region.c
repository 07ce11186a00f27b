// A region calls the function that it is in, and a value lives across that call.
// needs cc: clang marks the region norecurse, and OpenMPOpt gives all calls one copy of the local
#include "check.h"

#pragma omp begin declare target
static int descend(int depth) {
  int below = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
  below = depth ? 3 * descend(depth - 1) + depth : 1;
  return below;
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int result = 0;
#pragma omp target map(result)
  result = descend(argc + 2);
  expect("result", 0, result, 45);
  return verdict();
}
