// The device calls host functions, resolves indirect functions, and answers the stand-alone queries.
// flags: -fopenmp-version=51
// prints: level 1, thread 02 of 3
#include "require.h"
#include <string.h>

#pragma omp begin declare target
unsigned long __llvm_omp_host_call(void *function, void *data, size_t size);
void *__llvm_omp_indirect_call_lookup(void *host_function);
#pragma omp end declare target

#pragma omp begin declare target indirect
int twice(int x) { return 2 * x; }
int negate(int x) { return -x; }
#pragma omp end declare target

static unsigned long sum_on_host(void *data) {
  unsigned long sum = 0;
  for (int i = 0; i < 40; i++) sum += ((int *)data)[i];
  return sum;
}

static void affinity(void) {
  char text[40];
  int me = omp_get_thread_num();
  REQUIRE(omp_capture_affinity(text, sizeof text, "%n/%{num_threads} [%3t] [%.3T] %%%n") == 18);
  REQUIRE(text[0] == '0' + me && text[17] == '0' + me && !strncmp(text + 1, "/3 [0  ] [  1] %", 16));
  REQUIRE(omp_capture_affinity(text, 3, "%0.5N") == 5 && !strcmp(text, "00"));
  if (me == 2) omp_display_affinity(NULL);
}

#if !defined(__AMDGPU__) && !defined(__NVPTX__)
// Only the device runtime has these, and the host version of each region never runs.
unsigned long __llvm_omp_host_call(void *function, void *data, size_t size) { abort(); }
void *__llvm_omp_indirect_call_lookup(void *host_function) { abort(); }
#endif

int main(void) {
  unsigned long addresses[3] = {(unsigned long)twice, (unsigned long)negate, (unsigned long)sum_on_host};
#pragma omp target parallel num_threads(35) map(to : addresses)
  {
    int me = omp_get_thread_num(), data[40];
    int (*function)(int) = __llvm_omp_indirect_call_lookup((void *)addresses[me % 2]);
    REQUIRE(function(me) == (me % 2 ? -me : 2 * me) && !__llvm_omp_indirect_call_lookup(NULL));
    for (int i = 0; i < 40; i++) data[i] = me;
    if (me % 3) REQUIRE(__llvm_omp_host_call((void *)addresses[2], data, sizeof data) == 40ul * me);
  }
  expect_requirements("calls", 0);

#pragma omp target
  {
    char format[64];
    omp_set_affinity_format("level %L, thread %0.2n of %N");
    REQUIRE(omp_get_affinity_format(format, sizeof format) == 28 && !strncmp(format, "level %L", 8));
#pragma omp parallel num_threads(3)
    affinity();
    double start = omp_get_wtime();
    REQUIRE(omp_get_wtick() > 0 && omp_get_wtime() >= start);
    REQUIRE(omp_get_num_procs() > 0 && omp_get_num_places() >= 0 && !omp_get_cancellation());
    REQUIRE(omp_get_device_num() == 0 && omp_get_initial_device() == omp_get_num_devices());
    REQUIRE(omp_control_tool(omp_control_tool_flush, 0, NULL) == omp_control_tool_notool);
  }
  expect_requirements("queries", 0);
  return verdict();
}
