// Every thread reads the value that one thread stored, though each has its own value of that expression.
// needs cc: OpenMPOpt gives each thread its own
#include "check.h"

int main(int argc, char **argv) {
  int distance[64];
#pragma omp target map(from : distance) thread_limit(64)
  {
    int chosen;
#pragma omp parallel num_threads(64)
    {
      int thread = omp_get_thread_num(), own = thread * argc + 7;
      distance[thread] = own;
#pragma omp single
      chosen = own;
      distance[thread] = own - chosen;
#pragma omp single
      for (int absent = omp_get_num_threads(); absent < 64; absent++) distance[absent] = absent;
    }
  }
  for (int i = 0; i < 64; i++) expect("distance", i, distance[i], i);
  return verdict();
}
