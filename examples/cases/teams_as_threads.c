// Kernels with no parallel region: what a program may rely on, however teams map to the hardware.
// flags: -O2
// needs cc: with stock clang each iteration is a team, which is slow to simulate
#include "check.h"

#define CHECK(fact) expect("line", __LINE__, fact, 1)

enum { N = 5000, BINS = 8 };
static int cells[N];

static int square(int value) { return value * value; }

int main(int argc, char **argv) {
  int n = N + 1 - argc, last = -1, bins[BINS] = {0}, least = N;
  unsigned most = 0, parity = 0;
  float low = 1e9f;
  long sum = 0;
#pragma omp target teams distribute simd lastprivate(last) map(from : last, cells)
  for (int i = 0; i < n; i++) cells[i] = last = square(i % 100);
  CHECK(last == 99 * 99 && cells[4321] == 21 * 21);

#pragma omp target teams distribute reduction(+ : sum, bins) reduction(min : least, low)           \
    reduction(max : most) reduction(^ : parity)
  for (int i = 0; i < n; i++) {
    sum += i, bins[i % BINS]++, parity ^= i + 1;
    least = 7 - i < least ? 7 - i : least, low = i + 0.5f < low ? i + 0.5f : low;
    most = i - 1u > most ? i - 1u : most;
  }
  CHECK(sum == N * (N - 1L) / 2 && bins[3] == N / BINS && parity == N);
  CHECK(least == 8 - N && low == 0.5f && most == -1u);

  // The clause gives each team one run of iterations. There are more than threads in two blocks.
  int previous = -1, runs = 0;
#pragma omp target teams distribute dist_schedule(static) firstprivate(previous) map(from : cells)
  for (int i = 0; i < n; i++) cells[i] = previous, previous = i;
  for (int i = 0; i < n; i++) CHECK(cells[i] == i - 1 || cells[i] == -1);

  // With one team the iterations run in order.
#pragma omp target teams distribute num_teams(argc) map(runs)
  for (int i = 0; i < 100; i++) runs = runs * 3 % 1000 + i;
  int want = 0;
  for (int i = 0; i < 100; i++) want = want * 3 % 1000 + i;
  CHECK(runs == want);

#pragma omp target teams distribute collapse(3) map(from : cells)
  for (long i = 0; i < n / 500; i++)
    for (int j = 20; j > 0; j--)
      for (unsigned k = 0; k < n / 100; k += 2) cells[i * 500 + (j - 1) * 25 + k / 2] = i + j + k;
  for (int at = 0; at < n; at++) CHECK(cells[at] == at / 500 + at % 500 / 25 + 1 + at % 25 * 2);
  return verdict();
}
