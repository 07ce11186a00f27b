// critical, named or hinted, and polled plain or nestable locks lose no update, in every team shape.
#include "require.h"

struct team {
  int unnamed, named, hinted, polled, nested;
  omp_lock_t lock;
  omp_nest_lock_t nest_lock;
};
#include "team_shapes.h"

static void team_body(struct team *team) {
  int me = omp_get_thread_num(), size = omp_get_num_threads();
#pragma omp single
  {
    omp_init_lock_with_hint(&team->lock, omp_sync_hint_contended);
    omp_init_nest_lock_with_hint(&team->nest_lock, omp_sync_hint_none);
  }
#pragma omp critical
  team->unnamed += 1;
  for (int turn = 0; turn < me % 3; turn++) {
#pragma omp critical(uneven)
    team->named += 1;
  }
#pragma omp critical(with_hint) hint(omp_sync_hint_contended)
  team->hinted += me;

  // volatile keeps each body inside its loop, which lanes in lockstep need.
  for (volatile int done = 0; !done;)
    if (omp_test_lock(&team->lock)) {
      team->polled += 1, done = 1;
      omp_unset_lock(&team->lock);
    }
  for (volatile int done = 0; !done;)
    if (omp_test_nest_lock(&team->nest_lock)) {
      omp_set_nest_lock(&team->nest_lock);
      REQUIRE(omp_test_nest_lock(&team->nest_lock) == 3);
      omp_unset_nest_lock(&team->nest_lock);
      omp_unset_nest_lock(&team->nest_lock);
      team->nested += 1, done = 1;
      omp_unset_nest_lock(&team->nest_lock);
    }
#pragma omp barrier
  REQUIRE(team->unnamed == size && team->polled == size && team->nested == size);
  REQUIRE(team->named == size / 3 * 3 + (size % 3 == 2) && team->hinted == size * (size - 1) / 2);
#pragma omp single
  omp_destroy_lock(&team->lock), omp_destroy_nest_lock(&team->nest_lock);
}

int main(void) { return run_in_every_team_shape(); }
