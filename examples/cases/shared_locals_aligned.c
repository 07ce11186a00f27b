// Locals that threads share keep their alignment and contents, on the shared stack and past its end.
#include "require.h"
#include <stdint.h>

// Opaque, so that the local escapes and the optimizer cannot assume its alignment.
__attribute__((optnone, noinline)) static int is_aligned(void *address, uintptr_t alignment) {
  return (uintptr_t)address % alignment == 0;
}

// OpenMPOpt takes some of these locals from the runtime, and aligns them to 16 bytes only.
#ifdef __OPTIMIZE__
#define PROMISED(alignment) (alignment < 16 ? alignment : 16)
#else
#define PROMISED(alignment) alignment
#endif

#define SHARED_LOCAL(name, bytes, alignment)                              \
  struct { _Alignas(alignment) unsigned char data[bytes]; } name;         \
  name.data[0] = 1, name.data[(bytes) - 1] = seed;                        \
  REQUIRE(is_aligned(&name, PROMISED(alignment)));
#define IS_INTACT(name) (name.data[sizeof name.data - 1] == seed)

static void share_locals(unsigned char seed, int length) {
  SHARED_LOCAL(odd, 3, 1)
  SHARED_LOCAL(vector, 48, 16)
  SHARED_LOCAL(line, 64, 64)
  SHARED_LOCAL(large, 1001, 1)
  SHARED_LOCAL(page, 256, 256)
  double varying[length];
  varying[length - 1] = seed;
  REQUIRE(is_aligned(varying, sizeof(double)));
#pragma omp parallel num_threads(5)
  REQUIRE(IS_INTACT(odd) && IS_INTACT(vector) && IS_INTACT(line) && IS_INTACT(large) && IS_INTACT(page) &&
          varying[length - 1] == seed);
}

int main(void) {
#pragma omp target teams num_teams(3) thread_limit(96)
  {
    stay_generic();
    for (int length = 1; length < 200; length += 99) share_locals(length + omp_get_team_num(), length);
  }
  expect_requirements("main thread", 0);

#pragma omp target parallel num_threads(35)
  share_locals(omp_get_thread_num(), 1 + omp_get_thread_num() % 4);
  expect_requirements("every thread", 0);
  return verdict();
}
