// Reductions of variables whose size or alignment is not that of whole words.
// needs cc: clang's helpers overrun them
#include "check.h"

typedef struct {
  unsigned char count, any, most;
} Three;
#pragma omp declare reduction(merge:Three : omp_out.count += omp_in.count, omp_out.any |= omp_in.any, \
                                  omp_out.most = omp_out.most > omp_in.most ? omp_out.most : omp_in.most) \
    initializer(omp_priv = {0})

int main(void) {
  short six[3] = {0};
  char eleven[11] = {0};
  _Float16 half = 1;
  Three three = {0};
#pragma omp target teams distribute parallel for num_teams(3) reduction(+ : six, half, eleven) reduction(merge : three)
  for (int i = 0; i < 220; i++) {
    six[i % 3] += 1, eleven[i % 11] += 1, half += 1;
    three.count += 1, three.any |= 1 << i % 7, three.most = three.most > i ? three.most : i;
  }
  for (int i = 0; i < 3; i++) expect("six", i, six[i], 73 + (i == 0));
  for (int i = 0; i < 11; i++) expect("eleven", i, eleven[i], 20);
  expect("half", 0, half, 221);
  expect("three", 0, three.count, 220), expect("three", 1, three.any, 127), expect("three", 2, three.most, 219);
  return verdict();
}
