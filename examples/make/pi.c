// Pi as four times the area of a quarter circle, with the integrand in another file.
#include <math.h>
#include <stdio.h>

#include "curve.h"

int main(void) {
  const int steps = 4096;
  double area = 0;
#pragma omp target teams distribute parallel for reduction(+ : area)
  for (int i = 0; i < steps; i++) area += circle((i + 0.5) / steps) / steps;

  int right = fabs(4 * area - M_PI) < 1e-5;
  puts(right ? "PASS" : "FAIL");
  return !right;
}
