// More live values than registers, in a divergent loop and across a call, beside a kernel with few.
#include "check.h"

enum { VALUES = 160, THREADS = 1024 };

#pragma omp begin declare target
__attribute__((noinline)) static unsigned long mix(unsigned long value) { return value * 0x9e3779b97f4a7c15 >> 7; }

static inline unsigned long churn(unsigned long seed, int rounds) {
  unsigned long values[VALUES], sum = 0;
#pragma unroll
  for (int i = 0; i < VALUES; i++) values[i] = seed * (2 * i + 1);
  for (int round = 0; round < rounds; round++) {
    unsigned long carried = mix(values[0]);
#pragma unroll
    for (int i = 0; i < VALUES; i++) carried = values[i] += carried ^ values[(i + 7) % VALUES];
  }
#pragma unroll
  for (int i = 0; i < VALUES; i++) sum = sum * 3 + values[i];
  return sum;
}
#pragma omp end declare target

static void crowded(unsigned long *results) {
#pragma omp target teams distribute parallel for thread_limit(THREADS) map(from : results[ : THREADS])
  for (int i = 0; i < THREADS; i++) results[i] = churn(i, i % 4);
}

static void roomy(unsigned long *results) {
#pragma omp target teams distribute parallel for map(results[ : THREADS])
  for (int i = 0; i < THREADS; i++) results[i] ^= i;
}

int main(void) {
  static unsigned long results[THREADS];
  crowded(results);
  roomy(results);
  for (int i = 0; i < THREADS; i++) expect("result is right", i, results[i] == (churn(i, i % 4) ^ i), 1);
  return verdict();
}
