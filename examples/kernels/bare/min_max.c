// min_max as a grid-stride loop, one shuffle tree for all three values and three atomics a team.
#include "bare.h"

typedef struct {
  float low, high;
  long seen;
} Range;

#pragma omp begin declare target
static Range merge(Range a, Range b) {
  return (Range){b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high, a.seen + b.seen};
}

// The range over the team, in thread 0.
static Range team_range(Range own) {
  SHARED Range slots[MAX_WARPS];
  for (int step = LANES / 2; step; step /= 2) {
    int lane = LANE ^ step;
    own = merge(own, (Range){SHUFFLE(f32, own.low, lane), SHUFFLE(f32, own.high, lane),
                             SHUFFLE(u64, own.seen, lane)});
  }
  if (LANE == 0) slots[WARP] = own;
  BARRIER();
  if (THREAD == 0)
    for (int warp = 1; warp < WARPS; warp++) own = merge(own, slots[warp]);
  return own;
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int n = problem_size(argc, argv, 4096), reps = repeats(argc, argv);
  float *x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++) x[i] = 10 + i % 97;
  x[n / 3] = -5, x[n - 1] = 500;
#pragma omp target data map(to : x[:n])
  for (int r = 0; r < reps; r++) {
    float low = 1e30f, high = -1e30f;
    long seen = 0;
#pragma omp target teams ompx_bare num_teams(teams_for(n)) thread_limit(THREADS) \
    map(tofrom : low, high, seen)
    {
      Range own = {1e30f, -1e30f, 0};
      for (unsigned i = TEAM * THREADS + THREAD; i < n; i += TEAMS * THREADS)
        own = merge(own, (Range){x[i], x[i], 1});
      own = team_range(own);
      if (THREAD == 0) {
#pragma omp atomic compare
        low = own.low < low ? own.low : low;
#pragma omp atomic compare
        high = own.high > high ? own.high : high;
#pragma omp atomic
        seen += own.seen;
      }
    }
    expect("low", r, low, -5), expect("high", r, high, 500), expect("seen", r, seen, n);
  }
  return verdict();
}
