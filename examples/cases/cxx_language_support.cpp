// C++ on the device: new and delete, virtual calls, and static locals initialized exactly once.
#include "require.h"
#include <cstdint>
#include <new>

#pragma omp begin declare target
int constructions;

struct Shape {
  virtual ~Shape() {}
  virtual int sides() const = 0;
};
struct Polygon : Shape {
  int count;
  explicit Polygon(int count) : count(count) {}
  int sides() const override { return count; }
};
struct alignas(16) Pair { double values[2]; };

__attribute__((noinline)) int construct(int value) {
  __atomic_fetch_add(&constructions, 1, __ATOMIC_RELAXED);
  return value;
}
int inner_constant() {
  static int value = construct(40);
  return value;
}
int outer_constant() {
  static int value = construct(inner_constant() + 2);
  return value;
}
#pragma omp end declare target

int main() {
  // Clang emits no guard calls for NVPTX, so there one thread has to get to the statics first.
#pragma omp target
  {
#ifdef __NVPTX__
    outer_constant();
#endif
  }
#pragma omp target teams num_teams(3) thread_limit(70)
#pragma omp parallel
  {
    int me = omp_get_thread_num();
    REQUIRE(outer_constant() == 42);
    Shape *volatile shape = new Polygon(me);
    Pair *volatile pairs = new Pair[me + 1]();
    REQUIRE(shape->sides() == me && pairs[me].values[1] == 0 && (std::uintptr_t)pairs % 16 == 0);
    delete shape;
    delete[] pairs;
  }
  expect_requirements("C++", 0);
#pragma omp target update from(constructions)
  expect("constructions", 0, constructions, 2);
  return verdict();
}
