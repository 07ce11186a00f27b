// Without `-g` each has a block.
// build: gfx90a -O2
#pragma omp begin declare target
void add(double *cell);
#pragma omp end declare target

void total(double *sums) {
#pragma omp target teams distribute reduction(+ : sums[0:6])
  for (int i = 0; i < 6; i++) add(&sums[i]);
}
