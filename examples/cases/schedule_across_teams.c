// distribute deals iterations to teams as dist_schedule says, whatever schedule their threads follow.
#include "require.h"

enum { N = 211 };

#define COMBINED(label, chunk, ...)                                                               \
  {                                                                                               \
    int hits[N] = {0}, owner[N], league = 0;                                                      \
    PRAGMA(omp target teams distribute parallel for num_teams(teams) thread_limit(size)           \
           map(hits, league) map(from : owner) __VA_ARGS__)                                       \
    for (long i = N - 1; i >= 0; i--) {                                                           \
      hits[i] += 1, owner[N - 1 - i] = omp_get_team_num();                                        \
      if (i == 0) league = omp_get_num_teams();                                                   \
    }                                                                                             \
    for (int i = 0; i < N; i++) expect(label, i, hits[i], 1);                                     \
    for (int i = 0; chunk && i < N; i++) expect(label " owner", i, owner[i], i / (chunk + !chunk) % league); \
  }

int main(void) {
  static const int shapes[][2] = {{1, 1}, {3, 5}, {7, 33}, {2, 70}, {250, 2}};
  for (int k = 0; k < 5; k++) {
    int teams = shapes[k][0], size = shapes[k][1];
    COMBINED("static chunks", 13, dist_schedule(static, 13) schedule(static, 2))
    COMBINED("dynamic chunks", 40, dist_schedule(static, 40) schedule(dynamic, 3))
    COMBINED("blocks", 0, dist_schedule(static) schedule(guided))
    COMBINED("default", 0, schedule(static))

    int rows[N] = {0}, last = -1;
#pragma omp target teams distribute num_teams(teams) thread_limit(size) map(rows, last) lastprivate(last)
    for (int row = 0; row < 11; row++) {
      stay_generic();
      last = row;
#pragma omp parallel for schedule(dynamic)
      for (int i = row; i < N; i += 11) rows[i] += 1;
    }
    for (int i = 0; i < N; i++) expect("generic", i, rows[i], 1);
    expect("last row", teams, last, 10);
  }
  return verdict();
}
