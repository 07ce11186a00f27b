// Locals that are recursive, over-aligned, allocated or static are each as many, and as aligned, as C++ says.
// needs cc: clang or OpenMPOpt gets each of them wrong
#include <omp.h>
#include <stdint.h>

#include "check.h"

#pragma omp begin declare target
int descend(int depth) {
  int own = depth;
#pragma omp parallel num_threads(2)
#pragma omp single
  own += 100;
  return depth ? descend(depth - 1) + own : own;
}

struct alignas(128) Wide {
  int value;
};

int initializations;
__attribute__((noinline)) int initialize() { return __atomic_add_fetch(&initializations, 1, __ATOMIC_RELAXED); }
int once() {
  static int value = initialize();
  return value;
}
#pragma omp end declare target

int main(int argc, char **) {
  int sum = 0, misalignment = -1, wrong = 0;
#pragma omp target map(sum, misalignment)
  {
    sum = descend(2 + argc);
    char before = 1;
    Wide wide;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
      volatile uintptr_t address = (uintptr_t)&wide;
      before++, misalignment = address % 128;
    }
  }
  expect("recursive", 0, sum, 406), expect("misalignment", 0, misalignment, 0);

#pragma omp target parallel num_threads(96) reduction(+ : wrong) uses_allocators(omp_large_cap_mem_alloc)
  {
    int own[2];
#pragma omp allocate(own) allocator(omp_large_cap_mem_alloc)
    own[1] = omp_get_thread_num();
#pragma omp barrier
    wrong += own[1] != omp_get_thread_num() || once() != 1;
  }
  expect("threads with a wrong local", 0, wrong, 0);
  return verdict();
}
