// Shared by the twins, which do a benchmark kernel's work with GPU intrinsics and no runtime.
#include "../check.h"

enum { THREADS = 256, MAX_TEAMS = 2048 };

// One thread for each element until the GPU is full; past that, threads stride over the grid.
static inline int teams_for(int elements) {
  int teams = (elements + THREADS - 1) / THREADS;
  return teams < MAX_TEAMS ? teams : MAX_TEAMS;
}

#if defined(__AMDGPU__) || defined(__NVPTX__)
#include <gpuintrin.h>

#define THREAD __gpu_thread_id_x()
#define TEAM __gpu_block_id_x()
#define TEAMS __gpu_num_blocks_x()
#define LANES __gpu_num_lanes()
#define SHARED static __gpu_local __attribute__((loader_uninitialized))
#define BARRIER() __gpu_sync_threads()
#define SHUFFLE(type, value, lane) __gpu_shuffle_idx_##type(-1, lane, value, LANES)
#else
// clang also compiles each kernel for the host, where a twin cannot run.
#define THREAD (abort(), 0)
#define TEAM THREAD
#define TEAMS THREAD
#define LANES 1
#define SHARED static
#define BARRIER() abort()
#define SHUFFLE(type, value, lane) (value)
#endif

#define LANE (THREAD % LANES)
#define WARP (THREAD / LANES)
#define WARPS (THREADS / LANES)
#define MAX_WARPS (THREADS / 32)

#pragma omp begin declare target
// The sum over the team, in thread 0: a shuffle tree, then one shared slot for each warp.
static inline double team_sum(double value) {
  SHARED double slots[MAX_WARPS];
  for (int step = LANES / 2; step; step /= 2) value += SHUFFLE(f64, value, LANE ^ step);
  if (LANE == 0) slots[WARP] = value;
  BARRIER();
  if (THREAD == 0)
    for (int warp = 1; warp < WARPS; warp++) value += slots[warp];
  return value;
}
#pragma omp end declare target
