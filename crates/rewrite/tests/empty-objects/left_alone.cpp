// One constant is read, and the other's address is compared.
// build: gfx90a -O0
// build: sm_90 -O0
namespace lib {
struct Shift {
  char by;
  int operator()(int x) const { return x << by; }
};
struct Tag {};
#pragma omp declare target
extern const Shift shift;
extern const Tag tag;
int apply(int x, const Tag *given) { return given == &tag ? shift(x) : x; }
#pragma omp end declare target
}
