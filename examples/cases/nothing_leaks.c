// Tasks, nested regions, dynamic and doacross loops and shared locals return all that they allocate.
#include "require.h"

static int can_allocate(size_t bytes) {
  void *volatile block = malloc(bytes);
  free(block);
  return block != NULL;
}

static void use_the_runtime(int *cells) {
  int me = omp_get_thread_num(), sum = 0;
  char large[700];
  large[699] = 1;
  omp_set_schedule(omp_sched_dynamic, 2);
#pragma omp taskloop reduction(+ : sum) num_tasks(2)
  for (int i = 0; i < 4; i++) sum += 1;
#pragma omp parallel num_threads(1)
  {
    omp_set_num_threads(2);
#pragma omp for schedule(runtime)
    for (int i = 0; i < 3; i++) sum += large[699];
  }
#pragma omp single copyprivate(me)
  me = 0;
#pragma omp for schedule(dynamic) nowait
  for (int i = 0; i < 9; i++) REQUIRE(sum == 7 && me == 0);
#pragma omp for ordered(1)
  for (int i = 1; i < 9; i++) {
#pragma omp ordered depend(sink : i - 1)
    cells[i] = cells[i - 1] + 1;
#pragma omp ordered depend(source)
  }
}

int main(void) {
  // Heaps have a power of two for a size, so this finds the block that needs every byte of one.
  size_t whole = 1 << 30, header = 16;
#pragma omp target map(whole)
  while (whole > header && !can_allocate(whole - header)) whole /= 2;
  expect("the heap holds a megabyte", 0, whole >= 1 << 20, 1);

  int cells[2][9] = {{0}};
#pragma omp target parallel num_threads(35) map(cells)
  use_the_runtime(cells[0]);
#pragma omp target teams num_teams(2) thread_limit(96) map(cells)
  {
    stay_generic();
    use_the_runtime(cells[omp_get_team_num()]);
#pragma omp parallel num_threads(3)
    use_the_runtime(cells[omp_get_team_num()]);
  }
#pragma omp target
  REQUIRE(can_allocate(whole - header));
  expect_requirements("heap", whole);
  return verdict();
}
