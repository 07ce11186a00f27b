// Atomic updates of one or two bytes, at the end of their memory and beside another thread's plain stores.
#include "check.h"

enum { THREADS = 200 };

#pragma omp begin declare target
unsigned char first, second;
#pragma omp end declare target

int main(void) {
  short alone = 0;
  struct { _Alignas(4) short counted; short stored; } pair = {0, 0};
#pragma omp target teams distribute parallel for num_teams(2) map(alone, pair)
  for (int i = 0; i < THREADS; i++) {
#pragma omp atomic
    alone += 3;
#pragma omp atomic
    first++;
#pragma omp atomic
    second ^= i;
    if (i == THREADS - 1) pair.stored = 7;
#pragma omp atomic
    pair.counted++;
  }
#pragma omp target update from(first, second)
  expect("alone", 0, alone, 3 * THREADS), expect("first", 0, first, THREADS), expect("second", 0, second, 0);
  expect("counted", 0, pair.counted, THREADS), expect("stored", 0, pair.stored, 7);
  return verdict();
}
