// Level queries stay right three regions deep, whichever of them is the active one.
#include "require.h"

static void innermost(int active_level, int ancestor, int size) {
#pragma omp parallel num_threads(1)
  {
    REQUIRE(omp_get_level() == 3 && omp_get_active_level() == (size > 1) && omp_in_parallel() == (size > 1));
    for (int level = 0; level <= 3; level++) {
      REQUIRE(omp_get_team_size(level) == (level == active_level ? size : 1));
      REQUIRE(omp_get_ancestor_thread_num(level) == (level == active_level ? ancestor : 0));
    }
    REQUIRE(omp_get_ancestor_thread_num(4) == -1 && omp_get_team_size(-1) == -1);
  }
}

// Uneven depths: lanes of one warp sit at different levels at once.
static void outer_is_active(void) {
  int me = omp_get_thread_num(), size = omp_get_num_threads();
  for (int turn = 0; turn < me % 3; turn++) {
#pragma omp parallel num_threads(1)
    innermost(1, me, size);
  }
  REQUIRE(omp_get_level() == 1 && omp_get_thread_num() == me && omp_get_num_threads() == size);
}

int main(void) {
  for (int size = 1; size < 100; size += 34) {
#pragma omp target parallel num_threads(size)
    outer_is_active();
    expect_requirements("SPMD", size);

#pragma omp target teams num_teams(2) thread_limit(160)
    {
      stay_generic();
#pragma omp parallel num_threads(size)
      outer_is_active();
#pragma omp parallel if (size < 0)
#pragma omp parallel num_threads(size)
      innermost(2, omp_get_thread_num(), omp_get_num_threads());
      REQUIRE(omp_get_level() == 0 && omp_get_num_threads() == 1);
    }
    expect_requirements("generic", size);
  }
  return verdict();
}
