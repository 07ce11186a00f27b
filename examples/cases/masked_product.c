// A 64-bit product of two numbers that are masked to 24 bits keeps its masks.
#include "check.h"

enum { COUNT = 64 };
#define SUM(i) ((in[i] & 0xffffff) * (in[i + 1] & 0xffffff) + in[i + 2])

int main(void) {
  unsigned long in[COUNT + 2], sums[COUNT];
  for (int i = 0; i < COUNT + 2; i++) in[i] = 0x9e3779b97f4a7c15 * (i + 1);
#pragma omp target teams distribute parallel for map(to : in) map(from : sums)
  for (int i = 0; i < COUNT; i++) sums[i] = SUM(i);
  for (int i = 0; i < COUNT; i++) expect("sum is right", i, sums[i] == SUM(i), 1);
  return verdict();
}
