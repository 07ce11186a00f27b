// build: gfx90a -O2
#pragma omp begin declare target
int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
void nested(int *out) {
#pragma omp parallel
#pragma omp parallel
  *out = factorial(5);
}
#pragma omp end declare target
