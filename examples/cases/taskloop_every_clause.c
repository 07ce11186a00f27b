// Taskloops split ranges as asked, and task reductions gather every share, in teams of several sizes.
#include "require.h"

enum { N = 23 };

static void taskloops(void) {
  int sum = 3, last = -1, position = 0;
  int *positions = calloc(N, sizeof *positions);
#pragma omp taskloop reduction(+ : sum) lastprivate(last) num_tasks(4)
  for (long i = 100; i > 100 - 3 * N; i -= 3) sum += 1, last = i;
  REQUIRE(sum == 3 + N && last == 103 - 3 * N);

  // Each task has its own copy of `position`, which therefore shows where tasks begin.
#pragma omp taskloop grainsize(strict : 5) firstprivate(position)
  for (unsigned i = 0; i < N; i++) positions[i] = position++;
  for (int i = 0; i < N; i++) REQUIRE(positions[i] == i % 5);

  int tasks = 0;
#pragma omp taskloop num_tasks(6) firstprivate(position) collapse(2)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 7; j++) positions[i * 7 + j] = position++;
  for (int i = 0; i < 21; i++) tasks += positions[i] == 0;
  REQUIRE(tasks == 6);

#pragma omp taskloop
  for (int i = tasks; i < 0; i++) REQUIRE(!"an empty loop has no iteration");

  double product = 2;
#pragma omp taskgroup task_reduction(* : product) task_reduction(+ : positions[0:3])
  {
#pragma omp taskloop in_reduction(* : product) nogroup
    for (int i = 1; i <= 5; i++) product *= i;
#pragma omp task in_reduction(+ : positions[0:3])
    positions[0] += 40;
  }
  REQUIRE(product == 240 && positions[0] == 40);
  free(positions);
}

int main(void) {
  for (int size = 1; size < 80; size += 34) {
    int total = 1, threads = 0;
#pragma omp target parallel num_threads(size) map(total, threads) reduction(task, + : total)
    {
      if (omp_get_thread_num() % 30 < 2) taskloops();
      if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
      total += 1;
#pragma omp task in_reduction(+ : total)
      total += 100;
    }
    expect_requirements("SPMD", size);
    expect("task modifier", size, total, 1 + 101 * threads);
  }
#pragma omp target
  taskloops();
  expect_requirements("sequential", 1);
  return verdict();
}
