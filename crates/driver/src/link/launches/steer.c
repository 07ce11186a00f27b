// Stands between a program and libomptarget, to shape the launches of the kernels in `requests.h`.
// It includes no header, so that it compiles wherever the program links.

struct Request {
  const char *region;
  int lifts_thread_limit;
  unsigned teams, iterations;
};
#include "requests.h"

// libomptarget's `KernelArgsTy`.
enum { KNOWN_VERSION = 3 };
struct Arguments {
  unsigned version, count;
  void *lists[6];
  unsigned long long trip_count, flags;
  unsigned teams[3], thread_limit[3];
};

typedef int Launch(void *location, long long device, int teams, int threads, const char *region,
                   struct Arguments *);
void *dlsym(void *library, const char *name);

static void shape(const struct Request *request, struct Arguments *arguments) {
  if (request->lifts_thread_limit && arguments->thread_limit[0] == 1) arguments->thread_limit[0] = 0;
  if (!request->teams || arguments->teams[0]) return;
  // A trip count of zero is not known. For a short loop libomptarget also shrinks the teams.
  unsigned long long trips = arguments->trip_count;
  if (!trips || trips >= (unsigned long long)request->teams * request->iterations)
    arguments->teams[0] = request->teams;
  else if (request->iterations == 1)
    arguments->teams[0] = trips;
}

// Hidden, so that only this program's own calls come here and `dlsym` finds the next. Weak, so that two
// partial links can be joined.
__attribute__((weak, visibility("hidden"))) int
__tgt_target_kernel(void *location, long long device, int teams, int threads, const char *region,
                    struct Arguments *arguments) {
  static Launch *next;
  Launch *launch = __atomic_load_n(&next, __ATOMIC_RELAXED);
  if (!launch) __atomic_store_n(&next, launch = (Launch *)dlsym(0, "__tgt_target_kernel"), __ATOMIC_RELAXED);

  for (unsigned i = 0; i < sizeof requests / sizeof *requests; i++)
    if (requests[i].region == region && arguments->version == KNOWN_VERSION) shape(&requests[i], arguments);
  return launch(location, device, teams, threads, region, arguments);
}
