#pragma once

#include <vector>

// Computed on the device.
double mean(const std::vector<double> &values);

#pragma omp begin declare target
double squared_distance(double a, double b);
#pragma omp end declare target
