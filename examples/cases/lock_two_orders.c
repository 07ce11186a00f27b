// Two locks are taken in the order of their addresses, so the locked code has two ways in.
// needs cc: lanes in lockstep contend for a lock
// also on: sm_60
#include "check.h"

int main(void) {
  omp_lock_t locks[4];
  int accounts[4] = {0};
#pragma omp target map(tofrom : accounts) map(alloc : locks)
  {
    for (int i = 0; i < 4; i++) omp_init_lock(&locks[i]);
#pragma omp parallel for num_threads(8)
    for (int i = 0; i < 8; i++) {
      int a = i % 4, b = (i + 1) % 4;
      if (a < b) {
        omp_set_lock(&locks[a]);
        omp_set_lock(&locks[b]);
      } else {
        omp_set_lock(&locks[b]);
        omp_set_lock(&locks[a]);
      }
      accounts[a] += 1, accounts[b] += 10;
      omp_unset_lock(&locks[a]);
      omp_unset_lock(&locks[b]);
    }
  }
  for (int i = 0; i < 4; i++) expect("account", i, accounts[i], 22);
  return verdict();
}
