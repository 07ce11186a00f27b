// A `simd` reduction over a pointer's section, inside one across teams, passes on an element's address.
// needs cc: clang keeps the pointer and the loop's copy in one block of eight bytes
#include "check.h"

enum { BINS = 5, N = 100 };

static void count(int *bins, int value) { bins[value % BINS] += value; }

int main(void) {
  int storage[BINS] = {0}, *bins = storage;
#pragma omp target teams reduction(+ : bins[0 : BINS]) num_teams(3)
  {
#pragma omp distribute simd reduction(+ : bins[0 : BINS])
    for (int i = 0; i < N; i++) count(&bins[0], i);
  }
  for (int bin = 0; bin < BINS; bin++) expect("bins", bin, bins[bin], 950 + 20 * bin);
  return verdict();
}
