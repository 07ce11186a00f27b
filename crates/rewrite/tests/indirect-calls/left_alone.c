// build: gfx90a -O2
#pragma omp begin declare target
int apply(int (*function)(int)) { return function(1); }
#pragma omp end declare target
