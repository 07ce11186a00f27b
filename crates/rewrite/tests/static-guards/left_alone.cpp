// build: gfx90a -O2
#pragma omp begin declare target
int compute();
int cached() {
  static int value = compute();
  return value;
}
#pragma omp end declare target
