#include "curve.h"

#include <math.h>

double circle(double x) { return sqrt(1 - x * x); }
