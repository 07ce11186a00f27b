// `lastprivate` gives the last iteration's value, whichever way an `if(simd: …)` clause goes.
// needs cc: each thread of an SPMD kernel has its own copy of the team's variable
#include <stdio.h>

int main(int argc, char **argv) {
  int is_right = 1;
  for (int is_simd = argc - 1; is_simd < 2; is_simd++) {
    int last = 0;
#pragma omp target teams distribute parallel for simd if(simd : is_simd) lastprivate(last) map(last)
    for (int i = 0; i < 100; i++) last = 3 * i;
    is_right &= last == 297;
  }
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
