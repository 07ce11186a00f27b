// Arrays whose length differs between threads keep their contents across calls, and need no more stack than they hold.
// also on: gfx90a
// also on: gfx1201
// needs cc: AMDGPU's back end misplaces such arrays, and gives each the room of a whole wave's
#include "check.h"

enum { THREADS = 128, LONGEST = 400 };

#pragma omp begin declare target
__attribute__((noinline)) static void fill(int *values, int count, int first) {
  volatile int scratch[12];
  for (int i = 0; i < count; i++) scratch[i % 12] = first + i, values[i] = scratch[i % 12];
}

// Inlined, it saves and restores the stack pointer.
__attribute__((always_inline)) static int sum_of_ends(int length) {
  int *values = __builtin_alloca(length * sizeof(int));
  fill(values, length, length);
  return values[0] + values[length - 1];
}

__attribute__((noinline)) static long sum_of_arrays(int length) {
  int outer[5], *first = __builtin_alloca(length * sizeof(int)), *second = __builtin_alloca(length * sizeof(int));
  fill(outer, 5, 1), fill(first, length, 10), fill(second, length, 20);
  long sum = 0;
  for (int round = 1; round <= 20; round++) sum += sum_of_ends(length + round);
  for (int i = 0; i < length; i++) sum += first[i] * second[i] + outer[i % 5];
  return sum;
}
#pragma omp end declare target

int main(void) {
  long sums[THREADS];
#pragma omp target teams distribute parallel for map(from : sums)
  for (int i = 0; i < THREADS; i++) sums[i] = sum_of_arrays(1 + i * 37 % LONGEST);
  for (int i = 0; i < THREADS; i++) expect("sum", i, sums[i], sum_of_arrays(1 + i * 37 % LONGEST));
  return verdict();
}
