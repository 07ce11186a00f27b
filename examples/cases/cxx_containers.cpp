// libstdc++'s containers and algorithms work in a kernel, with their checks on.
// flags: -std=c++20 -D_GLIBCXX_ASSERTIONS -Wno-openmp-target-exception
// skip O0-stock: clang emits no device copy of `std::ranges::size` and its like
#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "check.h"

static std::optional<int> first_above(std::span<const int> values, int limit) {
  auto found = std::upper_bound(values.begin(), values.end(), limit);
  return found == values.end() ? std::nullopt : std::optional(*found);
}

static int digest(const std::array<int, 8> &table, int seed) {
  std::vector<int> values;
  for (int i = 0; i < 5 + seed % 7; i++) values.push_back(table.at((i * seed) % 8) * table[i % 8] % 23);
  values.resize(values.size() + 2, seed);
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  auto above = first_above(std::span(values).subspan(1), 10);
  return std::accumulate(values.begin(), values.end(), values.at(0)) + (above ? 100 * above.value() : -1);
}

int main() {
  std::array<int, 8> table{3, 1, 4, 1, 5, 9, 2, 6};
  int got[40];
#pragma omp target teams distribute parallel for map(to : table) map(from : got)
  for (int i = 0; i < 40; i++) got[i] = digest(table, i);
  for (int i = 0; i < 40; i++) expect("digest", i, got[i], digest(table, i));
  return verdict();
}
