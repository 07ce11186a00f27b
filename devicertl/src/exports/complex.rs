//! `<complex.h>`, as `abi::complex` has the generated shims call it.

use crate::libc::complex::Complex;
use crate::libc::complex_functions as functions;
use crate::math;

macro_rules! functions {
    ($($name:ident = $function:expr,)*) => { exports! {$(
        fn $name(value: &mut Complex) { *value = $function(*value) }
    )*}};
}

functions! {
    __devicertl_cacos = functions::acos,
    __devicertl_cacosh = functions::acosh,
    __devicertl_casin = functions::asin,
    __devicertl_casinh = functions::asinh,
    __devicertl_catan = functions::atan,
    __devicertl_catanh = functions::atanh,
    __devicertl_ccos = functions::cos,
    __devicertl_ccosh = functions::cosh,
    __devicertl_cexp = functions::exp,
    __devicertl_clog = functions::log,
    __devicertl_cproj = functions::project,
    __devicertl_csin = functions::sin,
    __devicertl_csinh = functions::sinh,
    __devicertl_csqrt = functions::sqrt,
    __devicertl_ctan = functions::tan,
    __devicertl_ctanh = functions::tanh,
}

exports! {
    fn __devicertl_cpow(parts: &mut [Complex; 2]) { parts[0] = functions::pow(parts[0], parts[1]) }
    fn __devicertl_cpowi([base, [exponent, _]]: &mut [Complex; 2]) {
        *base = functions::integer_power(*base, exponent.to_bits() as i64)
    }
    fn __devicertl_conj([_, imaginary]: &mut Complex) { *imaginary = -*imaginary }
    fn __devicertl_cabs([real, imaginary]: &mut Complex) { *real = math::hypot(*real, *imaginary) }
    fn __devicertl_carg([real, imaginary]: &mut Complex) { *real = math::atan2(*imaginary, *real) }
    fn __devicertl_cimag([real, imaginary]: &mut Complex) { *real = *imaginary }
    fn __devicertl_creal(_: &mut Complex) {}
}
