// A taskloop with no iterations ends at once, although clang tells the runtime of four billion.
#include <stdio.h>

int main(int argc, char **argv) {
  int none = argc - 1, runs = 0;
#pragma omp target map(runs)
  {
#pragma omp taskloop grainsize(16) shared(runs)
    for (int i = 0; i < none; i += 3) runs++;
#pragma omp taskloop grainsize(2) shared(runs)
    for (int i = 5; i < none; i++) runs++;
#pragma omp taskloop grainsize(2) shared(runs)
    for (long i = 5; i < none; i += 2) runs++;
  }
  puts(runs == 0 ? "PASS" : "FAIL");
  return runs != 0;
}
