// ordered regions keep iteration order when some iterations skip them, in every team shape.
#include "require.h"

enum { N = 45 };
struct team { long previous[4]; int count[4]; };
#include "team_shapes.h"

#define ORDERED(row, type, ...)                \
  PRAGMA(omp for ordered __VA_ARGS__)          \
  for (type i = 3; i <= 3 * N; i += 3)         \
    if (i % 5 != 0) {                          \
      PRAGMA(omp ordered)                      \
      {                                        \
        REQUIRE(team->previous[row] < (long)i); \
        team->previous[row] = i;               \
        team->count[row] += 1;                 \
      }                                        \
    }

static void team_body(struct team *team) {
  ORDERED(0, int, nowait)
  ORDERED(1, unsigned, schedule(static, 4))
  ORDERED(2, long, schedule(guided) nowait)
  ORDERED(3, unsigned long, schedule(dynamic, 2))
  for (int row = 0; row < 4; row++) REQUIRE(team->count[row] == N - N / 5);
}

int main(void) { return run_in_every_team_shape(); }
