//! Intrinsics on real numbers and on strings.

use super::File;
use crate::fortran::descriptor::Descriptor;
use crate::fortran::element::Number;
use crate::fortran::text::{Search, Text};
use crate::fortran::{rearrange, scalar};
use crate::math;

/// A `real(4)` is computed as a `real(8)`, which holds each of these results exactly.
macro_rules! reals {
    ($($real:ty: $kind:literal),*) => {$(
        alike!([concat!("ModReal", $kind)] (a: $real, p: $real, _: File, _: i32) -> $real { scalar::remainder(a.into(), p.into()) as $real });
        alike!([concat!("ModuloReal", $kind)] (a: $real, p: $real, _: File, _: i32) -> $real { scalar::modulo(a.into(), p.into()) as $real });
        alike!([concat!("Exponent", $kind, "_4")] (x: $real) -> i32 { scalar::exponent(x.into()).min(i32::MAX.into()) as i32 });
        alike!([concat!("Exponent", $kind, "_8")] (x: $real) -> i64 { scalar::exponent(x.into()) });
        alike!([concat!("Fraction", $kind)] (x: $real) -> $real { scalar::with_exponent(x.into(), 0) as $real });
        alike!([concat!("SetExponent", $kind)] (x: $real, i: i64) -> $real { scalar::with_exponent(x.into(), i) as $real });
        alike!([concat!("Scale", $kind)] (x: $real, i: i64) -> $real { math::scale(x.into(), i) as $real });
        alike!([concat!("RRSpacing", $kind)] (x: $real) -> $real {
            scalar::with_exponent(x.abs().into(), <$real>::MANTISSA_DIGITS.into()) as $real
        });
        alike!([concat!("Spacing", $kind)] (x: $real) -> $real {
            scalar::spacing(x.into(), <$real>::MANTISSA_DIGITS, <$real>::MIN_POSITIVE.into()) as $real
        });
        alike!([concat!("FPow", $kind, "i")] (x: $real, i: i32) -> $real { scalar::power(x, i.into()) });
        alike!([concat!("FPow", $kind, "k")] (x: $real, i: i64) -> $real { scalar::power(x, i) });
    )*};
}
reals!(f32: 4, f64: 8);

// `nearest` raises a flag at an infinity. A GPU has none, and what would read them is left out.
exports! {
    fn _FortranAMapException(_flags: u32) -> u32 { 0 }
    fn _FortranAferaiseexcept(_flags: u32) {}
}

macro_rules! strings {
    ($($kind:literal),*) => {$(
        alike!([concat!("CharacterCompareScalar", $kind)] (left: *const u8, right: *const u8, left_length: usize, right_length: usize) -> i32 {
            // SAFETY: flang passes each string with its length.
            unsafe { Text::new(left, left_length, $kind).compare(Text::new(right, right_length, $kind)) as i32 }
        });
        strings!(@search $kind: Index Scan Verify);
    )*};
    (@search $kind:literal: $($search:ident)*) => {$(
        alike!([concat!(stringify!($search), $kind)] (text: *const u8, length: usize, other: *const u8, other_length: usize, back: bool) -> usize {
            // SAFETY: flang passes each string with its length.
            unsafe { Text::new(text, length, $kind).search(Search::$search, Text::new(other, other_length, $kind), back) }
        });
    )*};
}
strings!(1, 2, 4);

#[unsafe(link_section = "devicertl.noinline")]
fn search_each(
    search: Search,
    result: Descriptor,
    texts: Descriptor,
    others: Descriptor,
    back: Option<Descriptor>,
) {
    let shape =
        [others, back.unwrap_or(texts)].into_iter().find(|it| it.rank() != 0).unwrap_or(texts);
    result.allocate_with(|axis| shape.extent(axis));
    for index in 0..result.count() {
        let is_backward = back.is_some_and(|back| back.element(index).is_true());
        let place =
            texts.element(index).text().search(search, others.element(index).text(), is_backward);
        result.element(index).set(Number::Integer(place as i64));
    }
}

exports! {
    fn _FortranAIndex(result: Descriptor, texts: Descriptor, parts: Descriptor, back: Option<Descriptor>, _kind: i32, _: File, _: i32) {
        search_each(Search::Index, result, texts, parts, back)
    }
    fn _FortranAScan(result: Descriptor, texts: Descriptor, sets: Descriptor, back: Option<Descriptor>, _kind: i32, _: File, _: i32) {
        search_each(Search::Scan, result, texts, sets, back)
    }
    fn _FortranAVerify(result: Descriptor, texts: Descriptor, sets: Descriptor, back: Option<Descriptor>, _kind: i32, _: File, _: i32) {
        search_each(Search::Verify, result, texts, sets, back)
    }
    fn _FortranATrim(result: Descriptor, string: Descriptor, _: File, _: i32) { rearrange::trim(result, string) }
    fn _FortranARepeat(result: Descriptor, string: Descriptor, copies: i64, _: File, _: i32) { rearrange::repeat(result, string, copies) }
    fn _FortranAAdjustl(result: Descriptor, strings: Descriptor, _: File, _: i32) { rearrange::adjust_left(result, strings) }
    fn _FortranAAdjustr(result: Descriptor, strings: Descriptor, _: File, _: i32) { rearrange::adjust_right(result, strings) }
}
