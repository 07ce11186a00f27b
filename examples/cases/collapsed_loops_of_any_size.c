// Collapsed loops give the same indices whether or not their range fits in 32 bits.
// flags: -O2
// needs cc: only `cc` gives them two versions
#include "check.h"

static void visit(long columns, long rows) {
  int wrong = 0, seen = 0;
#pragma omp target teams distribute parallel for collapse(2) map(wrong, seen)
  for (long row = 0; row < rows; row++)
    for (long column = 0; column < columns; column++) {
      if (row * columns + column >= columns * rows || column >= columns) __atomic_store_n(&wrong, 1, __ATOMIC_RELAXED);
      __atomic_fetch_add(&seen, 1, __ATOMIC_RELAXED);
    }
  expect("wrong", columns, wrong, 0), expect("seen", columns, seen, rows * columns);
}

// A divisor that does not fit sends a short loop to the 64-bit version.
static void divide(long count, long divisor) {
  long sum = 0, want = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (long i = 0; i < count; i++) sum += i / divisor * 1000 + i % divisor;
  for (long i = 0; i < count; i++) want += i / divisor * 1000 + i % divisor;
  expect("quotients", divisor, sum, want);
}

int main(void) {
  visit(7, 45), visit(300, 1), visit(5, 0);
  divide(300, 7), divide(300, -7), divide(300, (1L << 32) + 7), divide(300, 1L << 31);
  return verdict();
}
