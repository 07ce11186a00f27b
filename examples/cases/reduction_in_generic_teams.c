// Reductions nest inside generic-mode teams, follow each other, and outnumber the buffer's slots.
// flags: -fopenmp-cuda-teams-reduction-recs-num=4
#include "require.h"

int main(void) {
  static const int shapes[][2] = {{1, 1}, {3, 5}, {4, 33}, {5, 70}, {19, 129}};
  for (int k = 0; k < 5; k++) {
    int teams = shapes[k][0], size = shapes[k][1], rows = 23, columns = 75;
    long total = 7;
    double largest = -1;
#pragma omp target teams distribute num_teams(teams) thread_limit(size) reduction(+ : total) reduction(max : largest)
    for (int row = 0; row < rows; row++) {
      stay_generic();
      int sum = 0;
      double top = -1;
#pragma omp parallel for reduction(+ : sum)
      for (int i = 0; i < columns; i++) {
        int inner = 0;
#pragma omp parallel for reduction(+ : inner)
        for (int j = 0; j < 2; j++) inner += row;
        sum += inner;
      }
#pragma omp parallel for num_threads(3) reduction(max : top)
      for (int i = 0; i < columns; i++) top = fmax(top, row * 100 + i);
      total += sum, largest = fmax(largest, top);
    }
    expect("total", teams, total, 7 + rows * (rows - 1) * columns);
    expect("largest", teams, largest, (rows - 1) * 100 + columns - 1);

    int count = 0;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(size) reduction(+ : count)
    for (int i = 0; i < 3000; i++) count += 1;
    expect("count", teams, count, 3000);
  }
  return verdict();
}
