// build: gfx90a -O0
// build: sm_90 -O0
// remark: lib::doubled, applied
// CHECK: @_ZN3lib5twiceE = internal {{.*}}global {{.*}} zeroinitializer
namespace lib {
struct Twice {
  int operator()(int x) const { return 2 * x; }
};
inline constexpr Twice twice{};
int doubled(int x) { return twice(x); }
}
int run(int x) {
#pragma omp target map(x)
  x = lib::doubled(x);
  return x;
}
