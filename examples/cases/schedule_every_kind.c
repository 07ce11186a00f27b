// Each schedule runs every iteration once and flags the last, in every integer width and team shape.
#include "require.h"

enum { N = 83, LOOPS = 12 };
struct team { int hits[LOOPS][N]; };
#include "team_shapes.h"

// The loop visits `first + step * k` for k below N. It does not wait, so the next one overlaps it.
#define LOOP(row, type, first, compare, step, ...)                      \
  PRAGMA(omp for nowait schedule(__VA_ARGS__))                          \
  for (type i = first; i compare (first) + (type)(step) * N; i += step) \
    team->hits[row][(long)(i - (first)) / (step)] += 1;

static void team_body(struct team *team) {
  LOOP(0, int, -7, <, 3, static)
  LOOP(1, unsigned, 4000000000u, <, 2, static, 4)
  LOOP(2, long, 1L << 40, >, -5, dynamic)
  LOOP(3, unsigned long, ~0ul - 200, <, 2, dynamic, 7)
  LOOP(4, int, 50, >, -1, guided)
  LOOP(5, long, -(1L << 35), <, 1000, guided, 5)
  LOOP(6, int, 0, <, 1, runtime)
  LOOP(7, unsigned, 9u, <, 1, auto)
  LOOP(8, int, 0, <, 1, monotonic : dynamic, 1000)
  LOOP(9, int, 0, <, 1, nonmonotonic : dynamic, 2)
  LOOP(10, long, 0, <, 1, simd : static, 3)
#pragma omp for schedule(dynamic, 3) collapse(2)
  for (int i = 0; i < 12; i++)
    for (int j = 0; j < 7; j++)
      if (i * 7 + j < N) team->hits[11][i * 7 + j] += 1;

#pragma omp for schedule(dynamic)
  for (int i = team->hits[0][0]; i < 1; i++) REQUIRE(!"an empty loop has no iteration");
#pragma omp for
  for (int k = 0; k < LOOPS * N; k++) REQUIRE(team->hits[k / N][k % N] == 1);
}

static void lastprivate_takes_the_last_iteration(int size) {
  int plain = -1, chunked = -1, dynamic = -1, guided = -1;
#pragma omp target parallel num_threads(size) map(plain, chunked, dynamic, guided)
  {
#pragma omp for lastprivate(plain)
    for (int i = 0; i < N; i++) plain = i;
#pragma omp for lastprivate(chunked) schedule(static, 2)
    for (int i = 0; i < N; i++) chunked = i;
#pragma omp for lastprivate(dynamic) schedule(dynamic, 2)
    for (int i = 0; i < N; i++) dynamic = i;
#pragma omp for lastprivate(guided) schedule(guided)
    for (int i = 0; i < N; i++) guided = i;
  }
  expect("last, static", size, plain, N - 1), expect("last, chunked", size, chunked, N - 1);
  expect("last, dynamic", size, dynamic, N - 1), expect("last, guided", size, guided, N - 1);
}

int main(void) {
  for (int size = 1; size < 130; size += 32) lastprivate_takes_the_last_iteration(size);
  return run_in_every_team_shape();
}
