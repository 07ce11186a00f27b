// The functions of <math.h> agree with the host's, in both precisions, from tiny arguments to huge ones.
#include "check.h"

#define UNARY(X)                                                                                  \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(erf) X(erfc) X(exp) \
  X(exp2) X(expm1) X(log) X(log10) X(log1p) X(log2) X(logb) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma)
#define BINARY(X) X(atan2) X(fdim) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define NAME(function) #function, #function "f",
#define CALL_ONE(function) *out++ = function(x), *out++ = function##f(x);
#define CALL_TWO(function) *out++ = function(x, y), *out++ = function##f(x, y);

static const char *const names[] = {UNARY(NAME) BINARY(NAME)};
static const double sizes[] = {0, 1e-310, 1e-40, 1e-9, 0.3, 0.75, 1, 2.5, 7.25, 21.1, 700, 12345.678, 1e22, 1e300, INFINITY, NAN};
enum { RESULTS = sizeof names / sizeof *names, ARGUMENTS = 2 * sizeof sizes / sizeof *sizes };

#pragma omp begin declare target
static void evaluate(double x, double y, double *out) { UNARY(CALL_ONE) BINARY(CALL_TWO) }
#pragma omp end declare target

int main(void) {
  static double in[ARGUMENTS], got[ARGUMENTS * ARGUMENTS][RESULTS];
  for (int i = 0; i < ARGUMENTS; i++) in[i] = copysign(sizes[i / 2], i % 2 - 0.5);
#pragma omp target teams distribute parallel for map(to : in) map(from : got)
  for (int i = 0; i < ARGUMENTS * ARGUMENTS; i++) evaluate(in[i % ARGUMENTS], in[i / ARGUMENTS], got[i]);

  for (int i = 0; i < ARGUMENTS * ARGUMENTS; i++) {
    double x = in[i % ARGUMENTS], y = in[i / ARGUMENTS], want[RESULTS];
    evaluate(x, y, want);
    for (int f = 0; f < RESULTS; f++) {
      double tolerance = fabs(want[f]) * (f % 2 ? 2e-6 : 4e-15) + (f % 2 ? 3e-45 : 1e-323);
      int is_close = isfinite(want[f]) && fabs(got[i][f] - want[f]) <= tolerance;
      if (is_close || got[i][f] == want[f] || (isnan(got[i][f]) && isnan(want[f]))) continue;
      if (failures++ < 20) printf("%s(%g, %g): expected %.17g, got %.17g\n", names[f], x, y, want[f], got[i][f]);
    }
  }
  return verdict();
}
