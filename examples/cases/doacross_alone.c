// A doacross loop keeps its order in a team of one thread, where its waits fold away.
// flags: -O3
#include "check.h"

enum { N = 256 };

int main(void) {
  static int chain[2 * N + 1];
#pragma omp target
#pragma omp for ordered(1) schedule(dynamic, 16)
  for (long i = 2; i <= 2 * N; i += 2) {
#pragma omp ordered depend(sink : i - 2)
    chain[i] = chain[i - 2] + 1;
#pragma omp ordered depend(source)
  }
  expect("chain", 2 * N, chain[2 * N], N);
  return verdict();
}
