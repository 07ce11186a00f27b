// The main thread updates the team's copy of a struct, small or large, before its threads reduce into it.
// needs cc: OpenMPOpt lets every thread repeat the memset that starts the copy
#include "check.h"

#define PRAGMA(text) _Pragma(#text)
#define CHECK_WITH(Totals, length)                                                                    \
  typedef struct {                                                                                    \
    double sum;                                                                                       \
    long counts[length];                                                                              \
  } Totals;                                                                                           \
  PRAGMA(omp declare reduction(add : Totals : omp_out.sum += omp_in.sum,                              \
                               omp_out.counts[1] += omp_in.counts[1]) initializer(omp_priv = {0}))    \
  for (int round = 0; round < 10; round++) {                                                          \
    Totals totals = {0};                                                                              \
    PRAGMA(omp target teams distribute num_teams(2) thread_limit(256) reduction(add : totals))        \
    for (int i = 0; i < rows; i++) {                                                                  \
      totals.counts[1] += 100;                                                                        \
      PRAGMA(omp parallel for reduction(add : totals))                                                \
      for (int j = 0; j < 8; j++) totals.sum += 1, totals.counts[1]++;                                \
    }                                                                                                 \
    expect(#Totals " sum", round, totals.sum, 16), expect(#Totals, round, totals.counts[1], 216);     \
  }

int main(int argc, char **argv) {
  int rows = argc + 1;
  CHECK_WITH(Small, 2)
  CHECK_WITH(Large, 20)
  return verdict();
}
