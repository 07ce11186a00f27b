// Every function of <complex.h> agrees with the host's, in both precisions, on its branch cuts and far out.
#include <complex.h>

#include "check.h"

#define UNARY(X)                                                                                     \
  X(cacos) X(cacosh) X(casin) X(casinh) X(catan) X(catanh) X(ccos) X(ccosh) X(cexp) X(clog) X(conj) \
  X(cproj) X(csin) X(csinh) X(csqrt) X(ctan) X(ctanh) X(cabs) X(carg) X(cimag) X(creal)
#define NAME(function) #function, #function "f",
#define CALL(function) *out++ = function(z), *out++ = function##f(z);

static const char *const names[] = {UNARY(NAME) NAME(cpow)};
static const double parts[] = {0, 1e-30, 1e-5, 0.5, 1, 1.75, 3, 30, 705, 1e22, 1e200, INFINITY, NAN};
enum { RESULTS = sizeof names / sizeof *names, PARTS = 2 * sizeof parts / sizeof *parts };

#pragma omp begin declare target
static void evaluate(double complex z, double complex *out) {
  UNARY(CALL)
  // A large exponent would magnify the last bit of the logarithm.
  if (!(cabs(z) > 1e-6 && cabs(z) < 50)) z = 2;
  *out++ = cpow(z, 1.5 - 0.25 * I), *out++ = cpowf(z, 1.5f - 0.25f * I);
}
#pragma omp end declare target

// C leaves open the signs that go with a NaN, and with some infinite arguments.
static int agrees(double got, double want, double tolerance, int has_signs) {
  if (!has_signs) got = fabs(got), want = fabs(want);
  if (isnan(want) || isinf(want)) return isnan(want) ? isnan(got) : got == want;
  int is_noise = fabs(want) <= tolerance && (got != 0 || want != 0);
  return (is_noise || signbit(got) == signbit(want)) && fabs(got - want) <= tolerance;
}

int main(void) {
  static double complex in[PARTS * PARTS], got[PARTS * PARTS][RESULTS];
  for (int i = 0; i < PARTS * PARTS; i++) {
    int x = i % PARTS, y = i / PARTS;
    in[i] = __builtin_complex(copysign(parts[x / 2], x % 2 - 0.5), copysign(parts[y / 2], y % 2 - 0.5));
  }
#pragma omp target teams distribute parallel for map(to : in) map(from : got)
  for (int i = 0; i < PARTS * PARTS; i++) evaluate(in[i], got[i]);

  for (int i = 0; i < PARTS * PARTS; i++) {
    double complex want[RESULTS];
    evaluate(in[i], want);
    for (int f = 0; f < RESULTS; f++) {
      double complex z = f % 2 ? (float complex)in[i] : in[i];
      double size = fmax(isfinite(creal(want[f])) ? fabs(creal(want[f])) : 0, isfinite(cimag(want[f])) ? fabs(cimag(want[f])) : 0);
      double tolerance = size * (f % 2 ? 2e-6 : 4e-15) + (f % 2 ? 3e-45 : 1e-320);
      int has_signs = isfinite(creal(z)) && isfinite(cimag(z));
      if (agrees(creal(got[i][f]), creal(want[f]), tolerance, has_signs) && agrees(cimag(got[i][f]), cimag(want[f]), tolerance, has_signs)) continue;
      if (failures++ < 20)
        printf("%s(%g, %g) is (%.17g, %.17g), and on the host (%.17g, %.17g)\n", names[f], creal(z), cimag(z),
               creal(got[i][f]), cimag(got[i][f]), creal(want[f]), cimag(want[f]));
    }
  }
  return verdict();
}
