// A struct's initializer becomes a memset, and most teams get no iterations.
#include "check.h"

typedef struct { double sum; char any; long count; } Totals;
#pragma omp declare reduction(add : Totals : omp_out.sum += omp_in.sum, omp_out.any |= omp_in.any, \
                              omp_out.count += omp_in.count) initializer(omp_priv = {0})

int main(int argc, char **argv) {
  int rows = argc + 1;
  for (int round = 0; round < 10; round++) {
    Totals totals = {0};
#pragma omp target teams distribute num_teams(24) thread_limit(256) reduction(add : totals)
    for (int i = 0; i < rows; i++) {
#pragma omp parallel for reduction(add : totals)
      for (int j = 0; j < 8; j++) totals.sum += 1, totals.any = 1, totals.count++;
    }
    expect("sum", round, totals.sum, 16);
    expect("any", round, totals.any, 1);
    expect("count", round, totals.count, 16);
  }
  return verdict();
}
