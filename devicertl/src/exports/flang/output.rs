//! `print` and `stop`.

use core::slice;

use super::File;
use crate::fortran::descriptor::Descriptor;
use crate::fortran::output::{self, Statement};
use crate::{arch, fault::fatal, libc::string};

// An item returns true if the statement may go on, and the end returns its `iostat`.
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
    fn _FortranAioOutputInteger8(statement: &mut Statement, value: i8) -> bool { statement.integer(value.into()); true }
    fn _FortranAioOutputInteger16(statement: &mut Statement, value: i16) -> bool { statement.integer(value.into()); true }
    fn _FortranAioOutputInteger32(statement: &mut Statement, value: i32) -> bool { statement.integer(value.into()); true }
    fn _FortranAioOutputInteger64(statement: &mut Statement, value: i64) -> bool { statement.integer(value); true }
    fn _FortranAioOutputReal32(statement: &mut Statement, value: f32) -> bool { statement.real_4(value); true }
    fn _FortranAioOutputReal64(statement: &mut Statement, value: f64) -> bool { statement.real_8(value); true }
    fn _FortranAioOutputComplex32(statement: &mut Statement, real: f32, imaginary: f32) -> bool {
        statement.complex([real.into(), imaginary.into()], true);
        true
    }
    fn _FortranAioOutputComplex64(statement: &mut Statement, real: f64, imaginary: f64) -> bool {
        statement.complex([real, imaginary], false);
        true
    }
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
    fn _FortranAExit(status: i32) { output::stop(false, false, |statement| statement.integer(status.into())) }
    fn _FortranAAbort() { fatal!("abort was called") }
    fn _FortranAReportFatalUserError(message: *const u8, _: File, _: i32) {
        // SAFETY: the message is a C string.
        output::stop(true, false, |statement| statement.text(unsafe { string::bytes(message) }))
    }
}
