// A failed check of libstdc++ names its condition.
// flags: -D_GLIBCXX_ASSERTIONS
// traps: __n < this->size()
#include <array>

int main(int argc, char **) {
  std::array<int, 4> table{};
#pragma omp target map(table)
  table[3 + argc] = 1;
}
