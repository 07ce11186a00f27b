// The variance of 0, 1, ..., n - 1, which is (n * n - 1) / 12.
#include <cmath>
#include <cstdio>
#include <numeric>

#include "statistics.hpp"

int main() {
  const int n = 1000;
  std::vector<double> values(n);
  std::iota(values.begin(), values.end(), 0.0);

  const double *data = values.data(), centre = mean(values);
  double sum = 0;
#pragma omp target teams distribute parallel for map(to : data[:n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += squared_distance(data[i], centre);

  const bool right = std::abs(sum / n - (n * n - 1) / 12.0) < 1e-6;
  std::puts(right ? "PASS" : "FAIL");
  return !right;
}
