// single, masked, sections, barrier and copyprivate pick the right threads, in every team shape.
#include "require.h"

struct team { int singles[3], masters, filtered, sections[3], marks[70]; };
#include "team_shapes.h"

struct sample { char tag; double values[5]; };

static void team_body(struct team *team) {
  int me = omp_get_thread_num(), size = omp_get_num_threads();
  for (int round = 0; round < 3; round++) {
#pragma omp single nowait
    team->singles[round] += 1;
  }
#pragma omp masked
  team->masters += 1 + me;
#pragma omp masked filter(size - 1)
  team->filtered += 1 + me;
#pragma omp masked filter(size)
  REQUIRE(!"no thread has this number");
#pragma omp sections
  {
    team->sections[0] += 1;
#pragma omp section
    team->sections[1] += 1;
#pragma omp section
    team->sections[2] += 1;
  }
  for (int k = 0; k < 3; k++) REQUIRE(team->singles[k] == 1 && team->sections[k] == 1);
  REQUIRE(team->masters == 1 && team->filtered == size);

  for (int round = 1; round <= 2; round++) {
    team->marks[me] = round * (me + 1);
#pragma omp barrier
    REQUIRE(team->marks[(me + 1) % size] == round * ((me + 1) % size + 1));
#pragma omp barrier

    char letter = 0;
    short pair[2] = {0};
    struct sample sample = {0};
#pragma omp single copyprivate(letter, sample, pair)
    letter = 'a' + round, pair[1] = -round, sample.tag = 9, sample.values[4] = round + 0.5;
    REQUIRE(letter == 'a' + round && pair[1] == -round);
    REQUIRE(sample.tag == 9 && sample.values[4] == round + 0.5);
  }
}

int main(void) { return run_in_every_team_shape(); }
