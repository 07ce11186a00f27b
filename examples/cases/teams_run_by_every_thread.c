// Code around parallel regions happens once for each team, and in order, whoever runs it.
// flags: -O2
#include "check.h"

enum { ROWS = 40, COLUMNS = 70 };
static int cells[ROWS][COLUMNS], out[ROWS], visits;

typedef struct {
  double value;
  int at;
} Best;
#pragma omp declare reduction(best:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {-1, -1})

static int row_sum(int row, int length) { return length * row + length * (length - 1) / 2; }

static void sum_rows(int limit) {
  long total = 0, want = 0;
  visits = 0;
#pragma omp target teams distribute thread_limit(limit) reduction(+ : total) map(cells, out, visits)
  for (int row = 0; row < ROWS; row++) {
    int sum = 0, before = cells[row][0];
    cells[row][0] = row;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < row + 20; i++) sum += cells[row][i];
    cells[row][0] = before, out[row] = 2 * sum, total += sum;
    __atomic_fetch_add(&visits, 1, __ATOMIC_RELAXED);
  }
  for (int row = 0; row < ROWS; row++) expect("row", row, out[row], 2 * row_sum(row, row + 20)), want += out[row] / 2;
  expect("total", limit, total, want), expect("visits", limit, visits, ROWS);
}

int main(void) {
  for (int row = 0; row < ROWS; row++)
    for (int i = 0; i < COLUMNS; i++) cells[row][i] = i ? row + i : -1;
  sum_rows(1), sum_rows(37), sum_rows(128);

  // The second warp of these teams is not full. Each row's first cell is stored, and then read.
#pragma omp target teams distribute thread_limit(50) map(cells, out)
  for (int row = 0; row < ROWS; row++) {
    int sum = 0;
    cells[row][0] = row;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < COLUMNS; i++) sum += cells[row][COLUMNS - 1 - i];
    out[row] = sum;
  }
  for (int row = 0; row < ROWS; row++) expect("two warps", row, out[row], row_sum(row, COLUMNS));

  // A result that decides a branch, and that a second region reads.
#pragma omp target teams distribute map(cells, out)
  for (int row = 0; row < ROWS; row++) {
    Best best = {-1, -1};
    int counts[3] = {0};
#pragma omp parallel for reduction(best : best) reduction(+ : counts)
    for (int i = 0; i < COLUMNS; i++) {
      counts[i % 3]++;
      if (cells[row][i] % COLUMNS > best.value) best = (Best){cells[row][i] % COLUMNS, i};
    }
    out[row] = counts[0];
    if (best.at % 2) {
#pragma omp parallel for
      for (int i = 0; i < COLUMNS; i++) cells[row][i] = best.at;
    }
  }
  for (int row = 0; row < ROWS; row++) {
    expect("counts", row, out[row], 24);
    expect("best", row, cells[row][5], row % 2 ? row + 5 : COLUMNS - 1 - row);
  }
  return verdict();
}
