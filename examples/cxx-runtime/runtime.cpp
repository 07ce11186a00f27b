// A whole device runtime in C++, for `target teams distribute parallel for` over an `int` with a
// static schedule. A program that needs another entry point fails to link, and one that needs more
// of these entry points traps.
#include <gpuintrin.h>
#include <stdint.h>

namespace {

// The start of the environment that clang writes for each kernel.
struct KernelConfiguration {
  uint8_t uses_state_machine, may_nest, mode;
};
constexpr uint8_t SPMD = 2;

enum Schedule : int32_t { Chunked = 33, Even = 34, TeamsChunked = 91, TeamsEven = 92 };
constexpr int32_t MONOTONICITY = 3 << 29;

[[clang::loader_uninitialized]] __gpu_local bool in_parallel;

void require(bool condition) {
  if (!condition) __builtin_trap();
}

// The first barrier waits for those who read the old value, and the second publishes the new one.
void set_in_parallel(bool value) {
  __gpu_sync_threads();
  if (__gpu_thread_id_x() == 0) in_parallel = value;
  __gpu_sync_threads();
}

// Gives worker `id` of `count` its first chunk of lower..upper, and the distance to its next one.
void share(int32_t schedule, int64_t id, int64_t count, int32_t *is_last, int32_t *lower,
           int32_t *upper, int32_t *stride, int64_t chunk) {
  int64_t first = *lower, trips = *upper - first + 1;
  schedule &= ~MONOTONICITY;
  bool is_even = schedule == Even || schedule == TeamsEven;
  require(is_even || schedule == Chunked || schedule == TeamsChunked);
  if (is_even) chunk = (trips + count - 1) / count;
  if (chunk < 1) chunk = 1;
  require(*upper + chunk * count <= INT32_MAX);
  *is_last = (trips - 1) / chunk % count == id;
  *lower = first + id * chunk;
  *upper = *lower + chunk - 1;
  *stride = chunk * count;
}

// Calls a region with as many arguments as it has captured, by taking them one at a time.
template <typename... Taken>
[[gnu::always_inline]] void call(void *region, int32_t *thread, void **rest, int64_t left,
                                 Taken... taken) {
  if (left == 0) return ((void (*)(int32_t *, int32_t *, Taken...))region)(thread, thread, taken...);
  if constexpr (sizeof...(Taken) < MAX_CAPTURES)
    call(region, thread, rest + 1, left - 1, taken..., *rest);
  else
    require(false);
}

} // namespace

extern "C" {

int32_t __kmpc_target_init(const KernelConfiguration *kernel, void *) {
  require(kernel->mode & SPMD);
  set_in_parallel(false);
  return -1; // Every thread runs the kernel's body.
}

void __kmpc_target_deinit() {}

int32_t __kmpc_global_thread_num(void *) { return __gpu_thread_id_x(); }

uint32_t __kmpc_get_hardware_num_threads_in_block() { return __gpu_num_threads_x(); }

[[gnu::always_inline]] void __kmpc_parallel_60(void *, int32_t thread, int32_t condition,
                                               int32_t num_threads, int32_t, void *region, void *,
                                               void **captures, int64_t count, int32_t) {
  require(condition && num_threads == -1 && !in_parallel);
  set_in_parallel(true);
  call(region, &thread, captures, count);
  set_in_parallel(false);
}

void __kmpc_distribute_static_init_4(void *, int32_t, int32_t schedule, int32_t *is_last,
                                     int32_t *lower, int32_t *upper, int32_t *stride, int32_t,
                                     int32_t chunk) {
  share(schedule, __gpu_block_id_x(), __gpu_num_blocks_x(), is_last, lower, upper, stride, chunk);
}

void __kmpc_for_static_init_4(void *, int32_t, int32_t schedule, int32_t *is_last, int32_t *lower,
                              int32_t *upper, int32_t *stride, int32_t, int32_t chunk) {
  require(in_parallel);
  share(schedule, __gpu_thread_id_x(), __gpu_num_threads_x(), is_last, lower, upper, stride, chunk);
}

void __kmpc_distribute_static_fini(void *, int32_t) {}

void __kmpc_for_static_fini(void *, int32_t) {}
}
