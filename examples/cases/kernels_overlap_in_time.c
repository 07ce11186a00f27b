// Kernels in flight together share no loop, lock, task or shared-stack state.
#include "require.h"

enum { KERNELS = 4, N = 90 };

int main(void) {
  static int results[KERNELS][4];
  for (int k = 0; k < KERNELS; k++) {
    int *mine = results[k];
#pragma omp target teams num_teams(1) thread_limit(128) nowait map(mine[:4])
    {
      stay_generic();
      int weights[300];
      weights[299] = k + 1;
#pragma omp parallel num_threads(40)
      {
        int token = 0;
#pragma omp single copyprivate(token)
        token = k;
#pragma omp for schedule(dynamic) reduction(+ : mine[0:1])
        for (int i = 0; i < N; i++) mine[0] += weights[299];
#pragma omp for ordered schedule(dynamic, 4)
        for (int i = 0; i < N; i++) {
#pragma omp ordered
          mine[1] += mine[1] == i;
        }
#pragma omp critical
        mine[2] += token == k, mine[3] = omp_get_num_threads();
      }
    }
  }
#pragma omp taskwait
  for (int k = 0; k < KERNELS; k++) {
    expect("sum", k, results[k][0], N * (k + 1)), expect("in order", k, results[k][1], N);
    expect("threads with their own token", k, results[k][2], results[k][3]);
  }
  return verdict();
}
