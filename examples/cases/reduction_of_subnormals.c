// A float reduction keeps subnormals, although NVIDIA's atomic addition does not.
#include "check.h"

int main(void) {
  float combined = 0, split = 0, cancelled = -0x1p-125f;
#pragma omp target teams distribute parallel for reduction(+ : combined) num_teams(3) thread_limit(32)
  for (int i = 0; i < 40; i++) combined += 0x1p-140f;
#pragma omp target teams distribute reduction(+ : split)
  for (int i = 0; i < 4; i++) split += 0x1p-140f;
#pragma omp target teams distribute parallel for reduction(+ : cancelled)
  for (int i = 0; i < 1; i++) cancelled += 0x1.01p-125f;
  expect("combined", 0, combined * 0x1p140, 40);
  expect("split", 0, split * 0x1p140, 4);
  expect("cancelled", 0, cancelled * 0x1p133, 1);
  return verdict();
}
