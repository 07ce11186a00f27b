// A library with a declare-target variable, a function with a parallel loop, and a kernel.
#pragma omp begin declare target
int scale = 1;

void fill(int *values, int count) {
#pragma omp parallel for
  for (int i = 0; i < count; i++) values[i] = scale * i;
}
#pragma omp end declare target

int set_scale(int wanted) {
  int seen = 0;
  scale = wanted;
#pragma omp target update to(scale)
#pragma omp target map(from : seen)
  seen = scale;
  return seen;
}
