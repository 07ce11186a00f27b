#include <stdio.h>

void greet(void) {
#pragma omp target
  printf("from the library\n");
}
