// A taskgroup does not wait for an earlier detached task, nor taskwait for a detached grandchild.
#include "check.h"

int main(void) {
  int steps = 0;
#pragma omp target parallel num_threads(2) map(tofrom : steps)
#pragma omp single
  {
    omp_event_handle_t earlier, grandchild;
#pragma omp task detach(earlier) shared(steps)
    steps += 1;
#pragma omp taskgroup
    {
#pragma omp task shared(steps)
      steps += 10;
    }
    omp_fulfill_event(earlier);
#pragma omp task shared(steps, grandchild)
    {
      omp_event_handle_t event;
#pragma omp task detach(event) shared(steps)
      steps += 100;
      grandchild = event;
    }
#pragma omp taskwait
    omp_fulfill_event(grandchild);
  }
  expect("steps", 0, steps, 111);
  return verdict();
}
