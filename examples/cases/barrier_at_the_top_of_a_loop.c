// A barrier orders the stores of the round before, though no store comes before it in the text.
// flags: -O2
// also on: gfx1201
#include "check.h"

enum { THREADS = 128, ROUNDS = 6 };

int main(int argc, char **argv) {
  static int cells[ROUNDS + 1][THREADS];
  int rounds = ROUNDS - 1 + argc, threads = 0;
#pragma omp target teams num_teams(1) thread_limit(THREADS) map(cells, threads)
#pragma omp parallel
  {
    int me = omp_get_thread_num(), count = omp_get_num_threads();
#pragma nounroll
    for (int round = 0; round < rounds; round++) {
#pragma omp barrier
      cells[round + 1][me] = cells[round][count - 1 - me] + 1;
    }
    if (me == 0) threads = count;
  }
  expect("threads", 0, threads > 0, 1);
  for (int i = 0; i < threads; i++) expect("cells", i, cells[ROUNDS][i], ROUNDS);
  return verdict();
}
