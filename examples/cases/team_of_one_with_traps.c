// A guided loop with a reduction, in teams of one thread. There every branch is uniform, so the
// runtime's traps end blocks in the middle of the kernel.
// flags: -O2
#include <stdio.h>

int main(int argc, char **argv) {
  int count = 99 + argc, threads = argc;
  double sum = 0;
#pragma omp target teams distribute parallel for num_teams(7) thread_limit(1) \
    num_threads(threads) schedule(guided, 5) reduction(+ : sum)
  for (long i = 0; i < count; i++) sum += i;
  puts(sum == 4950 ? "PASS" : "FAIL");
  return sum != 4950;
}
