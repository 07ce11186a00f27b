// A lock in global memory excludes other teams, and blocking on it works from one thread a warp.
#include "require.h"

#pragma omp begin declare target
omp_lock_t lock;
omp_nest_lock_t nest_lock;
#pragma omp end declare target

int main(void) {
  int plain = 0, nested = 0, entered = 0;
#pragma omp target
  omp_init_lock(&lock), omp_init_nest_lock(&nest_lock);
#pragma omp target teams num_teams(5) thread_limit(130) map(plain, nested, entered)
#pragma omp parallel
  if (omp_get_thread_num() % 64 == 0) {
    __atomic_fetch_add(&entered, 1, __ATOMIC_RELAXED);
    omp_set_lock(&lock);
    plain += 1;
    omp_unset_lock(&lock);
    // Equal thread numbers in different teams are different owners.
    omp_set_nest_lock(&nest_lock);
    REQUIRE(omp_test_nest_lock(&nest_lock) == 2);
    nested += 1;
    omp_unset_nest_lock(&nest_lock), omp_unset_nest_lock(&nest_lock);
  }
  expect_requirements("nestable", 0);
  expect("plain", 0, plain, entered), expect("nested", 0, nested, entered);
  return verdict();
}
