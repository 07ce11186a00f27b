#include "statistics.hpp"

double mean(const std::vector<double> &values) {
  const double *data = values.data();
  const int n = values.size();
  double sum = 0;
#pragma omp target teams distribute parallel for map(to : data[:n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += data[i];
  return sum / n;
}

double squared_distance(double a, double b) { return (a - b) * (a - b); }
