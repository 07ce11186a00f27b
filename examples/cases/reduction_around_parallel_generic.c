// A kernel that stays generic with no opaque call in it still reduces over its workers.
// flags: -mllvm -openmp-opt-disable-spmdization -Xoffload-linker -mllvm=-openmp-opt-disable-spmdization
#include "reduction_around_parallel.h"
