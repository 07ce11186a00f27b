// The twin of weighted_sum.f90, which does the work of split_directives.c.
#define BY_HAND
#include "../split_directives.c"
