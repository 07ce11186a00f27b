// Doacross loops honour sinks in two dimensions, strides and explicit schedules, in every team shape.
#include "require.h"

enum { ROWS = 9, COLUMNS = 6, N = 40 };
struct team { int paths[ROWS][COLUMNS], chain[2 * N + 1], pairs[N]; };
#include "team_shapes.h"

static void team_body(struct team *team) {
#pragma omp for ordered(2)
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      team->paths[i][j] = i && j ? team->paths[i - 1][j] + team->paths[i][j - 1] : 1;
#pragma omp ordered depend(source)
    }
  REQUIRE(team->paths[ROWS - 1][COLUMNS - 1] == 1287);

#pragma omp for ordered(1) schedule(dynamic, 3) nowait
  for (long i = 2; i <= 2 * N; i += 2) {
#pragma omp ordered depend(sink : i - 2)
    team->chain[i] = team->chain[i - 2] + 1;
#pragma omp ordered depend(source)
  }
#pragma omp for ordered(1) schedule(static, 2)
  for (int i = 0; i < N; i++) {
#pragma omp ordered depend(sink : i - 3)
    team->pairs[i] = i < 3 ? 0 : team->pairs[i - 3] + 1;
#pragma omp ordered depend(source)
  }
  REQUIRE(team->chain[2 * N] == N && team->pairs[N - 1] == (N - 1) / 3);
}

int main(void) { return run_in_every_team_shape(); }
