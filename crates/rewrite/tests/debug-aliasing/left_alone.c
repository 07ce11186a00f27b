// build: gfx90a -O2 -g
#pragma omp begin declare target
static void named_debug__(int *restrict value) { ++*value; }
void caller(int *restrict value) { named_debug__(value); }
#pragma omp end declare target
