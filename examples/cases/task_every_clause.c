// Tasks keep their captures, nest, and honour final, untied, detach, affinity and depobj, in every team shape.
// large stack with stock clang: `depobj` makes an array of run-time length, whose address gfx90a's back end scales by 64
// also on: gfx90a
#include "require.h"

struct team { int results[70], chained; };
#include "team_shapes.h"

struct wide { _Alignas(16) long words[9]; };

static void team_body(struct team *team) {
  int me = omp_get_thread_num(), *mine = &team->results[me];
  struct wide captured = {{[8] = me}};
  REQUIRE(!omp_in_explicit_task() && !omp_in_final());
#pragma omp task firstprivate(captured) priority(3) affinity(mine[0]) mergeable
  {
    REQUIRE(omp_in_explicit_task() && !omp_in_final() && captured.words[8] == me);
    captured.words[8] = -1;
#pragma omp task final(me % 2)
    {
#pragma omp task
      {
        REQUIRE(!omp_in_final() == !(me % 2));
        *mine += 1;
      }
#pragma omp taskwait
    }
#pragma omp taskwait
    REQUIRE(omp_in_explicit_task() && !omp_in_final());
  }
#pragma omp taskwait
#pragma omp task untied
  {
    *mine += 10;
#pragma omp taskyield
    *mine += 100;
  }
#pragma omp taskwait
  REQUIRE(*mine == 111 && captured.words[8] == me && !omp_in_explicit_task());

#pragma omp single
  {
    omp_depend_t writes;
    omp_event_handle_t event;
#pragma omp depobj(writes) depend(inout : team->chained)
#pragma omp task depend(depobj : writes) detach(event)
    team->chained = 5;
    omp_fulfill_event(event);
#pragma omp task depend(mutexinoutset : team->chained)
    team->chained *= 3;
#pragma omp taskwait
#pragma omp depobj(writes) destroy
  }
  REQUIRE(team->chained == 15);
}

int main(void) { return run_in_every_team_shape(); }
