// The twin of triad.f90, which does the work of distribute_simd.c.
#define BY_HAND
#include "../distribute_simd.c"
