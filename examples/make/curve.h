#pragma once

// The height of the unit circle above x.
double circle(double x);
#pragma omp declare target(circle)
