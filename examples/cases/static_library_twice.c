// A static library with device code is linked once, however often it is named.
// needs cc: clang's own link takes each member once for each mention
// with: scaled_fill.c:static scaled_fill.c:static
#include <stdio.h>

void fill(int *values, int count);
#pragma omp declare target to(fill)
int set_scale(int wanted);

int main(void) {
  int values[100], wrong = set_scale(7) != 7;
#pragma omp target map(from : values)
  fill(values, 100);
  for (int i = 0; i < 100; i++) wrong += values[i] != 7 * i;
  puts(wrong ? "FAIL" : "PASS");
  return wrong != 0;
}
