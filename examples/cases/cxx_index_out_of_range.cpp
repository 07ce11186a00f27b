// What the library would throw is a trap that names the exception.
// traps: std::out_of_range was thrown
#include <array>

int main(int argc, char **) {
  std::array<int, 4> table{};
#pragma omp target map(table)
  table.at(3 + argc) = 1;
}
