! The scalar intrinsics of one ELEMENT type.
block
  ELEMENT :: x, y
  x = 0.23d0 * n
  y = -1.7d0 * n
  KEEP([exp(x), log(x), log10(x), sqrt(x), sin(y), cos(y), tan(y), asin(x), acos(x), atan(y)])
  KEEP([sinh(y), cosh(y), tanh(x), asinh(y), acosh(-y), atanh(x), erf(x), erfc(x), atan2(y, x)])
  KEEP([gamma(y), log_gamma(x), hypot(x, y), bessel_j0(y), bessel_j1(y), bessel_y0(x), bessel_y1(x)])
  KEEP([x**y, y**n, y**(-n), y**2, mod(y, x), modulo(y, x), aint(y), anint(y), sign(x, y), dim(x, y)])
  KEEP([fraction(y), spacing(y), rrspacing(y), scale(y, n), set_exponent(y, n), nearest(y, x)])
  KEEP([spacing(0 * x), scale(x, -400 * n), fraction(tiny(x) / (n + 1))])
  KEEP([nint(y), floor(y), ceiling(y), exponent(y), exponent(0 * x), n**n, (-n)**(-n)])
  KEEP([abs(cmplx(x, y, kind(x)))])
  KEEP([sqrt(cmplx(x, y, kind(x))), exp(cmplx(x, y, kind(x))), log(cmplx(x, y, kind(x))) / cmplx(y, x, kind(x))])
  KEEP([sin(cmplx(y, x, kind(x))), cos(cmplx(y, x, kind(x))), tanh(cmplx(x, y, kind(x)))])
end block
