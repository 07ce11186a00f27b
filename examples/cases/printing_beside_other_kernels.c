// A kernel prints, in a program whose other kernels do not, and one of which needs no runtime.
// flags: -O2
// prints: seven is 7
#include "check.h"

enum { N = 64 };

int main(void) {
  int values[N] = {0};
#pragma omp target
  printf("seven is %d\n", 7);
#pragma omp target map(values)
  values[0] = 1;
#pragma omp target teams distribute parallel for map(values)
  for (int i = 0; i < N; i++) values[i] += 1;
  for (int i = 0; i < N; i++) expect("values", i, values[i], 1 + (i == 0));
  return verdict();
}
