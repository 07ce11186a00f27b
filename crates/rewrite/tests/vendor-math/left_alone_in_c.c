// clang's headers choose the functions for C.
// build: gfx90a -O2
#pragma omp declare target
double grow(double x) { return __builtin_exp(x); }
#pragma omp end declare target
