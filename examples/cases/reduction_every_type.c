// Reductions of narrow, wide, array and user-defined types are right in every team shape.
#include "require.h"

enum { N = 77 };
struct extreme { double value; long index; int visits; };
#pragma omp declare reduction(argmax : struct extreme : omp_out = (struct extreme){            \
    omp_in.value > omp_out.value ? omp_in.value : omp_out.value,                               \
    omp_in.value > omp_out.value ? omp_in.index : omp_out.index, omp_in.visits + omp_out.visits}) \
    initializer(omp_priv = {-1e9, -1, 0})

struct team { int runs; };
#include "team_shapes.h"

// An orphaned loop cannot reduce into a local variable, hence the array section.
static void team_body(struct team *team) {
  int *runs = &team->runs;
  for (int round = 1; round <= 2; round++) {
#pragma omp for reduction(+ : runs[0:1])
    for (int i = 0; i < N; i++) runs[0] += 1;
    REQUIRE(*runs == round * N);
#pragma omp barrier
  }
}

#define REDUCE(label, construct)                                                              \
  {                                                                                           \
    unsigned char bits = 0;                                                                   \
    short low = 999;                                                                          \
    long wide = 1L << 40;                                                                     \
    float half_steps = 0;                                                                     \
    int all = 1, bins[3] = {0};                                                               \
    struct extreme best = {-1e9, -1, 0};                                                      \
    PRAGMA(omp construct map(bits, low, wide, half_steps, all, bins, best) reduction(| : bits) \
           reduction(min : low) reduction(+ : wide, half_steps, bins) reduction(&& : all)     \
           reduction(argmax : best))                                                          \
    for (int i = 0; i < N; i++) {                                                             \
      bits |= i == 70 ? 128 : 1, wide += 1L << 33, half_steps += 0.5f, bins[i % 3] += 1;      \
      all = all && i < N, best.visits += 1;                                                   \
      if (300 - i < low) low = 300 - i;                                                       \
      if (-abs(i - 41) > best.value) best.value = -abs(i - 41), best.index = i;               \
    }                                                                                         \
    expect(label " or", size, bits, 129), expect(label " min", size, low, 301 - N);           \
    expect(label " wide", size, wide >> 33, 128 + N), expect(label " and", size, all, 1);     \
    expect(label " float", size, half_steps, N / 2.0), expect(label " bin", size, bins[2], N / 3); \
    expect(label " argmax", size, best.index, 41), expect(label " visits", size, best.visits, N); \
  }

int main(void) {
  static const int sizes[] = {1, 5, 33, 70};
  for (int k = 0; k < 4; k++) {
    int size = sizes[k];
    REDUCE("team", target parallel for num_threads(size))
    REDUCE("league", target teams distribute parallel for num_teams(3) thread_limit(size))
  }
  return run_in_every_team_shape();
}
