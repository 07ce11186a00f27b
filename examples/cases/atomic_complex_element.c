// An atomic update of a `float _Complex` is right whether or not its address is known to be aligned.
// flags: -Wno-atomic-alignment -latomic
// needs cc: clang gives AMDGPU an instruction with too small an alignment
#include <complex.h>
#include <stdio.h>

int main(void) {
  struct {
    float _Complex aligned;
    long count;
    float padding;
    float _Complex unaligned;
  } totals = {0};
#pragma omp target teams distribute parallel for map(totals)
  for (int i = 0; i < 100; i++) {
#pragma omp atomic
    totals.aligned += 1 + 2 * I;
#pragma omp atomic
    totals.unaligned += 3 + I;
  }
  int is_right = totals.aligned == 100 + 200 * I && totals.unaligned == 300 + 100 * I;
  puts(is_right ? "PASS" : "FAIL");
  return !is_right;
}
