// Once OpenMPOpt has made the kernel SPMD, one thread finishes the reduction alone.
#include "reduction_around_parallel.h"
