//! Flang's runtime library. Most calls end in the source file and line, which go unused here.
#![allow(non_snake_case, reason = "flang's names")]

use core::slice;

use crate::arch;
use crate::fortran::descriptor::Descriptor;
use crate::fortran::output::{self, Statement};
use crate::fortran::reduce::{self, Elements};
use crate::fortran::{assign, scalar};
use crate::libc::string;

type File = *const u8;

exports! {
    fn _FortranAAssign(target: Descriptor, source: Descriptor, _: File, _: i32) {
        // SAFETY: Fortran forbids a race on the target, and flang allocates with `malloc`.
        unsafe { assign::assign(target, source) }
    }
    fn _FortranACharacterCompareScalar1(left: *const u8, right: *const u8, left_length: usize, right_length: usize) -> i32 {
        // SAFETY: flang passes each string with its length.
        unsafe { scalar::compare(slice::from_raw_parts(left, left_length), slice::from_raw_parts(right, right_length)) as i32 }
    }
    fn _FortranAModReal4(a: f32, p: f32, _: File, _: i32) -> f32 { scalar::remainder(a.into(), p.into()) as f32 }
    fn _FortranAModReal8(a: f64, p: f64, _: File, _: i32) -> f64 { scalar::remainder(a, p) }
    fn _FortranAModuloReal4(a: f32, p: f32, _: File, _: i32) -> f32 { scalar::modulo(a.into(), p.into()) as f32 }
    fn _FortranAModuloReal8(a: f64, p: f64, _: File, _: i32) -> f64 { scalar::modulo(a, p) }

    fn _FortranAAll(mask: Descriptor, _: File, _: i32, _dim: i32) -> bool {
        // SAFETY: Fortran asks for a logical mask.
        unsafe { reduce::count_true(mask) == mask.count() }
    }
    fn _FortranAAny(mask: Descriptor, _: File, _: i32, _dim: i32) -> bool {
        // SAFETY: Fortran asks for a logical mask.
        unsafe { reduce::count_true(mask) != 0 }
    }
    fn _FortranACount(mask: Descriptor, _: File, _: i32, _dim: i32) -> usize {
        // SAFETY: Fortran asks for a logical mask.
        unsafe { reduce::count_true(mask) }
    }
}

/// The result is a scalar, so `dim` is absent or names the array's only dimension.
macro_rules! reductions {
    ($($number:ty: $dot:ident $(, $name:ident = $method:ident)*;)*) => {$(
        exports! {
            fn $dot(left: Descriptor, right: Descriptor, _: File, _: i32) -> $number {
                // SAFETY: flang picks the entry point by the arrays' type.
                unsafe { Elements::of(left, None).dot(Elements::of(right, None)) }
            }
            $(fn $name(array: Descriptor, _: File, _: i32, _dim: i32, mask: Option<Descriptor>) -> $number {
                // SAFETY: flang picks the entry point by the array's type, and the mask conforms.
                unsafe { Elements::of(array, mask).$method() }
            })*
        }
    )*};
}

reductions! {
    i32: _FortranADotProductInteger4, _FortranASumInteger4 = sum, _FortranAProductInteger4 = product,
        _FortranAMaxvalInteger4 = largest, _FortranAMinvalInteger4 = smallest;
    i64: _FortranADotProductInteger8, _FortranASumInteger8 = sum, _FortranAProductInteger8 = product,
        _FortranAMaxvalInteger8 = largest, _FortranAMinvalInteger8 = smallest;
    f32: _FortranADotProductReal4, _FortranASumReal4 = sum, _FortranAProductReal4 = product,
        _FortranAMaxvalReal4 = largest, _FortranAMinvalReal4 = smallest;
    f64: _FortranADotProductReal8, _FortranASumReal8 = sum, _FortranAProductReal8 = product,
        _FortranAMaxvalReal8 = largest, _FortranAMinvalReal8 = smallest;
}

// Output. An item returns true if the statement may go on, and the end returns its `iostat`.
exports! {
    fn _FortranAioBeginExternalListOutput(unit: i32, _: File, _: i32) -> *mut Statement {
        arch::opaque_call();
        Statement::begin(unit)
    }
    fn _FortranAioOutputAscii(statement: &mut Statement, text: *const u8, length: usize) -> bool {
        // SAFETY: flang passes each string with its length.
        statement.text(unsafe { slice::from_raw_parts(text, length) });
        true
    }
    fn _FortranAioOutputInteger32(statement: &mut Statement, value: i32) -> bool { statement.integer(value.into()); true }
    fn _FortranAioOutputInteger64(statement: &mut Statement, value: i64) -> bool { statement.integer(value); true }
    fn _FortranAioOutputReal32(statement: &mut Statement, value: f32) -> bool { statement.real_4(value); true }
    fn _FortranAioOutputReal64(statement: &mut Statement, value: f64) -> bool { statement.real_8(value); true }
    fn _FortranAioOutputLogical(statement: &mut Statement, value: bool) -> bool { statement.logical(value); true }
    fn _FortranAioOutputDescriptor(statement: &mut Statement, array: Descriptor) -> bool { statement.array(array); true }
    fn _FortranAioEndIoStatement(statement: *mut Statement) -> i32 {
        // SAFETY: flang ends each statement that it began, once.
        unsafe { Statement::end(statement) };
        0
    }

    fn _FortranAStopStatement(code: i32, is_error: bool, is_quiet: bool) {
        output::stop(is_error, is_quiet, |statement| statement.integer(code.into()))
    }
    fn _FortranAStopStatementText(text: *const u8, length: usize, is_error: bool, is_quiet: bool) {
        // SAFETY: flang passes each string with its length.
        output::stop(is_error, is_quiet, |statement| statement.text(unsafe { slice::from_raw_parts(text, length) }))
    }
    fn _FortranAReportFatalUserError(message: *const u8, _: File, _: i32) {
        // SAFETY: the message is a C string.
        output::stop(true, false, |statement| statement.text(unsafe { string::bytes(message) }))
    }
}
