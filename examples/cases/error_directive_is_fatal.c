// A fatal error directive prints its message and stops the kernel.
// traps: 100% fatal
#include "check.h"

int main(void) {
#pragma omp target parallel num_threads(40)
  if (omp_get_thread_num() > 2) {
#pragma omp error at(execution) severity(fatal) message("100% fatal")
  }
  return verdict();
}
