//! `print *` and `stop`. A statement gathers a `printf` format, so that its line comes out whole.

use core::slice;

use super::descriptor::Descriptor;
use super::types::Category;
use crate::console::{self, Stream};
use crate::fault::fatal;
use crate::{arch, heap};

const ERROR_UNIT: i32 = 0;
const OUTPUT_UNIT: i32 = 6;
const FORMAT_BYTES: usize = 256;
/// NVIDIA's `printf` takes no more.
const MOST_ARGUMENTS: usize = 32;

/// An output statement in progress.
pub struct Statement {
    is_error: bool,
    /// Strings that follow each other get no blank between them.
    follows_text: bool,
    format_length: usize,
    argument_count: usize,
    format: [u8; FORMAT_BYTES],
    arguments: [u64; MOST_ARGUMENTS],
}

impl Statement {
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn begin(unit: i32) -> &'static mut Self {
        if unit != OUTPUT_UNIT && unit != ERROR_UNIT {
            fatal!("device code can write only to standard output and standard error")
        }
        // SAFETY: the block is fresh, and all zeros is an empty statement.
        let statement =
            unsafe { heap::zeroed(1, size_of::<Self>(), heap::allocate).cast::<Self>().as_mut() };
        let Some(statement) = statement else { fatal!("an output statement ran out of memory") };
        statement.is_error = unit == ERROR_UNIT;
        statement
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn text(&mut self, text: &[u8]) {
        if !self.follows_text {
            self.append(b" ", None);
        }
        for byte in text {
            self.append(if *byte == b'%' { b"%%" } else { slice::from_ref(byte) }, None);
        }
        self.follows_text = true;
    }

    pub fn integer(&mut self, value: i64) {
        self.append(b" %lld", Some(value as u64));
    }

    /// Reals show as many digits as tell them from their neighbours.
    pub fn real_4(&mut self, value: f32) {
        self.append(b" %.9g", Some(f64::from(value).to_bits()));
    }

    pub fn real_8(&mut self, value: f64) {
        self.append(b" %.17g", Some(value.to_bits()));
    }

    pub fn logical(&mut self, value: bool) {
        self.append(if value { b" T" } else { b" F" }, None);
    }

    pub fn complex(&mut self, [real, imaginary]: [f64; 2], is_single: bool) {
        self.append(if is_single { b" (%.9g" } else { b" (%.17g" }, Some(real.to_bits()));
        self.append(if is_single { b",%.9g)" } else { b",%.17g)" }, Some(imaginary.to_bits()));
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn array(&mut self, array: Descriptor) {
        for element in (0..array.count()).map(|index| array.element(index)) {
            match element.code.category() {
                Category::Integer => self.integer(element.number().integer()),
                Category::Real if element.bytes == 4 => self.real_4(element.number().real() as f32),
                Category::Real => self.real_8(element.number().real()),
                Category::Complex => self.complex(element.number().complex(), element.bytes == 8),
                Category::Logical => self.logical(element.is_true()),
                Category::Character if element.code.character_kind() == 1 => {
                    // SAFETY: these are the element's bytes.
                    self.text(unsafe { slice::from_raw_parts(element.address(), element.bytes) })
                }
                _ => fatal!("device code can print only numbers, logicals and strings"),
            }
        }
    }

    /// # Safety
    /// The statement came from [`Self::begin`], and is not used again.
    #[unsafe(link_section = "devicertl.noinline")]
    pub unsafe fn end(statement: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe {
            (*statement).append(b"\n", None);
            (*statement).flush();
            heap::release(statement.cast());
        }
    }

    #[unsafe(link_section = "devicertl.noinline")]
    fn append(&mut self, piece: &[u8], argument: Option<u64>) {
        if self.format_length + piece.len() >= FORMAT_BYTES || self.argument_count == MOST_ARGUMENTS
        {
            self.flush();
        }
        for &byte in piece {
            self.format[self.format_length % FORMAT_BYTES] = byte;
            self.format_length += 1;
        }
        self.arguments[self.argument_count % MOST_ARGUMENTS] = argument.unwrap_or(0);
        self.argument_count += usize::from(argument.is_some());
        self.follows_text = false;
    }

    #[unsafe(link_section = "devicertl.noinline")]
    fn flush(&mut self) {
        let format = &mut self.format[..=self.format_length % FORMAT_BYTES];
        format[format.len() - 1] = 0;
        let stream = if self.is_error { Stream::Error } else { Stream::Output };
        // SAFETY: the format ends in a NUL, and `append` added one argument for each conversion.
        unsafe { console::print(stream, format.as_ptr().cast(), &self.arguments) };
        (self.format_length, self.argument_count) = (0, 0);
    }
}

/// Reports a `stop` statement and traps: a kernel cannot end its program in any other way.
#[unsafe(link_section = "devicertl.noinline")]
pub fn stop(is_error: bool, is_quiet: bool, describe: impl FnOnce(&mut Statement)) -> ! {
    if !is_quiet {
        let statement = Statement::begin(ERROR_UNIT);
        statement.append(if is_error { b"ERROR STOP:" } else { b"STOP:" }, None);
        describe(statement);
        // SAFETY: it was just begun.
        unsafe { Statement::end(statement) };
    }
    arch::trap()
}
