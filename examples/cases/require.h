// Checks made on the device, reported on the host by their line.
#include "check.h"

#pragma omp begin declare target
int required_anything, failed_line;
#pragma omp end declare target

// Relaxed stores order nothing, so a check cannot hide a race.
#define REQUIRE(fact)                                                       \
  do {                                                                      \
    __atomic_store_n(&required_anything, 1, __ATOMIC_RELAXED);              \
    if (!(fact)) __atomic_store_n(&failed_line, __LINE__, __ATOMIC_RELAXED); \
  } while (0)

#define PRAGMA(text) _Pragma(#text)

// Opaque to the optimizer, so a kernel that calls it keeps its sequential main thread.
__attribute__((optnone, noinline, unused)) static void stay_generic(void) {}

// Reports a check that failed since the last call, under the given label.
static inline void expect_requirements(const char *what, long index) {
#pragma omp target update from(required_anything, failed_line)
  expect("device checks were made", index, required_anything, 1);
  if (failed_line) printf("%s[%ld]: the requirement on line %d failed\n", what, index, failed_line), failures++;
  required_anything = failed_line = 0;
#pragma omp target update to(required_anything, failed_line)
}
