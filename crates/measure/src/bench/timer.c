// Linked into each benchmark program with --wrap: times its kernel launches, and at exit prints
// "timing<tab>MICROSECONDS<tab>GB/s" for the median one.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_LAUNCHES = 4096, MAP_TO = 1, MAP_FROM = 2 };

static double microseconds[MAX_LAUNCHES];
static int launches;
// A launch reads at least what was mapped to the device, and writes what is mapped from it.
static double bytes;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

typedef int Launch(void *location, int64_t device, int32_t teams, int32_t threads, void *kernel,
                   void *arguments);
typedef void Map(void *location, int64_t device, int32_t count, void **bases, void **starts,
                 int64_t *sizes, int64_t *kinds, void **names, void **mappers);
Launch __real___tgt_target_kernel;
Map __real___tgt_target_data_begin_mapper;

int __wrap___tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads,
                               void *kernel, void *arguments) {
  double start = now();
  int status = __real___tgt_target_kernel(location, device, teams, threads, kernel, arguments);
  // A launch that failed would go on to run on the host, and pass.
  if (status) exit(EXIT_FAILURE);
  if (launches < MAX_LAUNCHES) microseconds[launches++] = now() - start;
  return status;
}

void __wrap___tgt_target_data_begin_mapper(void *location, int64_t device, int32_t count,
                                           void **bases, void **starts, int64_t *sizes,
                                           int64_t *kinds, void **names, void **mappers) {
  for (int i = 0; i < count; i++)
    bytes += (double)sizes[i] * (!!(kinds[i] & MAP_TO) + !!(kinds[i] & MAP_FROM));
  __real___tgt_target_data_begin_mapper(location, device, count, bases, starts, sizes, kinds, names,
                                        mappers);
}

static int ascending(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

__attribute__((destructor)) static void print_timing(void) {
  if (!launches) return;
  qsort(microseconds, launches, sizeof *microseconds, ascending);
  double median = microseconds[(launches - 1) / 2];
  printf("timing\t%.1f\t%.4g\n", median, bytes / median / 1e3);
}
