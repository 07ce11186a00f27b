// An atomic update of a thread's own array is right.
// needs cc: NVPTX's back end emits an instruction that ptxas refuses
#include <stdio.h>

int main(int argc, char **argv) {
  int total = 0, count = 6 + argc;
#pragma omp target simd reduction(+ : total)
  for (int i = 0; i < count; i++) {
    unsigned char counts[5] = {1, 2, 3, 4, 5};
    for (int j = 0; j < count; j++) {
#pragma omp atomic
      counts[(i + j) % 5] += i + j;
    }
    for (int j = 0; j < 5; j++) total += counts[j];
  }
  int is_right = total == count * (15 + count * (count - 1));
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
