// A `simd` loop whose index wraps round stays within its array.
// needs cc: LLVM's loop vectorizer checks only that the loop's counter does not wrap
#include <stdio.h>

int main(int argc, char **argv) {
  _Float16 signs[4] = {3, 3, 3, 3}, expected[4] = {3, 3, 3, 3};
  unsigned zero = argc > 100;
#pragma omp target parallel for reduction(* : signs[0:4])
  for (int row = 0; row < 35; row++) {
#pragma omp simd reduction(* : signs[0:4])
    for (short i = -5; i <= (short)(-2 + (int)zero); i += 2) {
      unsigned place = (zero + row) * 37 + (i + 5) / 2;
      signs[place % 4] *= (_Float16)(place % 2 ? -1 : 1);
    }
  }
  for (int row = 0; row < 35; row++)
    for (int place = row * 37; place < row * 37 + 2; place++)
      expected[place % 4] *= place % 2 ? -1 : 1;

  int is_right = 1;
  for (int i = 0; i < 4; i++) is_right &= signs[i] == expected[i];
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
