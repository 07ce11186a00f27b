// A C kernel calls a Fortran procedure that has a parallel region, and the host one in a shared library.
// with: fortran_callee.f90 fortran_library.f90:shared
// flags: -Qunused-arguments -lflang_rt.runtime
// needs cc: flang keeps what the region shares on the main thread's stack
#include "check.h"

void fill_roots(double *values, int n);
#pragma omp begin declare target
void add_row(double *total, const double *row, int n);
#pragma omp end declare target

int main(void) {
  double roots[300], totals[3] = {0};
  fill_roots(roots, 300);
#pragma omp target teams distribute map(roots, totals)
  for (int row = 0; row < 3; row++) add_row(totals + row, roots + 100 * row, 100);
  for (int i = 0; i < 300; i++) totals[i / 100] -= sqrt(i + 1);
  for (int row = 0; row < 3; row++) expect("total", row, 1 + totals[row], 1);
  return verdict();
}
