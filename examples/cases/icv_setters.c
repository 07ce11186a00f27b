// A set ICV is read back, steers later regions, is inherited, and stays private to its own task.
#include "require.h"

static int schedule_is(omp_sched_t kind, int chunk) {
  omp_sched_t got_kind;
  int got_chunk;
  omp_get_schedule(&got_kind, &got_chunk);
  return (got_kind & ~omp_sched_monotonic) == kind && got_chunk == chunk;
}

static void each_thread_has_its_own(void) {
  int me = omp_get_thread_num();
  omp_set_num_threads(me + 1);
  omp_set_schedule(omp_sched_guided, me + 2);
#pragma omp barrier
  REQUIRE(omp_get_max_threads() == me + 1 && schedule_is(omp_sched_guided, me + 2));
#pragma omp parallel num_threads(1)
  {
    REQUIRE(schedule_is(omp_sched_guided, me + 2));
    omp_set_schedule(omp_sched_dynamic, 500);
    REQUIRE(schedule_is(omp_sched_dynamic, 500));
  }
  REQUIRE(schedule_is(omp_sched_guided, me + 2));
#pragma omp task
  omp_set_num_threads(300);
#pragma omp taskwait
  REQUIRE(omp_get_max_threads() == me + 1);
}

int main(void) {
  int owner[20];
#pragma omp target teams num_teams(1) thread_limit(128) map(from : owner)
  {
    omp_set_dynamic(0);
    omp_set_num_threads(3);
    omp_set_schedule(omp_sched_static, 4);
    REQUIRE(omp_get_max_threads() == 3 && schedule_is(omp_sched_static, 4) && !omp_get_dynamic());
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 20; i++) owner[i] = omp_get_thread_num();
#pragma omp parallel num_threads(5)
    {
      REQUIRE(omp_get_num_threads() == 5 && schedule_is(omp_sched_static, 4));
      each_thread_has_its_own();
    }
    REQUIRE(omp_get_max_threads() == 3 && schedule_is(omp_sched_static, 4));

    omp_set_max_active_levels(0);
    REQUIRE(omp_get_max_active_levels() == 0);
#pragma omp parallel
    REQUIRE(omp_get_num_threads() == 1 && omp_get_level() == 1 && omp_get_active_level() == 0);
    omp_set_max_active_levels(1 << 30);
    REQUIRE(omp_get_max_active_levels() <= omp_get_supported_active_levels());
#pragma omp parallel
    REQUIRE(omp_get_num_threads() == 3);
  }
  expect_requirements("generic", 0);
  for (int i = 0; i < 20; i++) expect("owner", i, owner[i], i / 4 % 3);

#pragma omp target parallel num_threads(70)
  each_thread_has_its_own();
  expect_requirements("SPMD", 0);

#pragma omp target
  {
    omp_set_num_teams(6), omp_set_teams_thread_limit(9), omp_set_default_device(2);
    REQUIRE(omp_get_max_teams() == 6 && omp_get_teams_thread_limit() == 9 && omp_get_default_device() == 2);
  }
  expect_requirements("league", 0);
  return verdict();
}
