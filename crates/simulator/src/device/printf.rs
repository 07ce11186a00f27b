//! NVPTX's `vprintf`. The host's C library formats each conversion, as it does for the real one.
#![allow(unsafe_code, reason = "the C library's formatting is variadic")]

use std::ffi::{CString, c_char};

use crate::fault::Outcome;

/// The longest text that one conversion yields.
const MAX_CONVERSION_BYTES: usize = 1 << 16;

pub trait Source {
    fn read(&mut self, address: u64, bytes: u64) -> Outcome<u64>;

    /// A C string, or its first `limit` bytes.
    fn text(&mut self, address: u64, limit: usize) -> Outcome<Vec<u8>> {
        let bytes = (address..).take(limit).map(|at| Ok(self.read(at, 1)? as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }
}

enum Argument {
    Int(i32),
    Long(u64),
    Double(f64),
    Text(CString),
}

/// Arguments lie one after another, each aligned to its size.
struct Arguments<'a, S> {
    source: &'a mut S,
    next: u64,
    count: u64,
}

impl<S: Source> Arguments<'_, S> {
    fn take(&mut self, bytes: u64) -> Outcome<u64> {
        self.next = self.next.next_multiple_of(bytes).wrapping_add(bytes);
        self.count += 1;
        self.source.read(self.next.wrapping_sub(bytes), bytes)
    }

    /// Formats one conversion, from what stands between its `%` and its letter.
    fn convert(&mut self, middle: &[u8], letter: u8) -> Outcome<Vec<u8>> {
        let mut specification = String::from("%");
        for &byte in middle.iter().filter(|byte| !byte.is_ascii_alphabetic()) {
            match byte {
                b'*' => specification += &(self.take(4)? as i32).to_string(),
                _ => specification.push(byte.into()),
            }
        }
        let specification = specification.split(".-").next().unwrap_or_default();
        let is_long = middle.iter().any(|byte| b"ljzt".contains(byte));
        let short = if middle.ends_with(b"hh") {
            "hh"
        } else if middle.ends_with(b"h") {
            "h"
        } else {
            ""
        };
        let (length, argument) = match letter {
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if is_long => {
                ("ll", Argument::Long(self.take(8)?))
            }
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => (short, Argument::Int(self.take(4)? as i32)),
            b'c' => ("", Argument::Int(self.take(4)? as i32)),
            b'p' => ("", Argument::Long(self.take(8)?)),
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                ("", Argument::Double(f64::from_bits(self.take(8)?)))
            }
            b's' => {
                let limit =
                    specification.split_once('.').map(|(_, digits)| digits.parse().unwrap_or(0));
                let text = match self.take(8)? {
                    0 => b"(null)".to_vec(),
                    address => self.source.text(address, limit.unwrap_or(usize::MAX))?,
                };
                ("", Argument::Text(CString::new(text).unwrap_or_default()))
            }
            b'%' => return Ok(vec![b'%']),
            _ => return Ok([b"%", middle, &[letter]].concat()),
        };
        Ok(render(&format!("{specification}{length}{}\0", char::from(letter)), &argument))
    }
}

/// The text, and the number of arguments used, which is what the device's `printf` returns.
pub fn format(source: &mut impl Source, format: u64, arguments: u64) -> Outcome<(Vec<u8>, u64)> {
    let format = source.text(format, usize::MAX)?;
    let mut arguments = Arguments { source, next: arguments, count: 0 };
    let (mut text, mut rest) = (Vec::new(), format.as_slice());
    while let Some((&first, after)) = rest.split_first() {
        let is_letter = |byte: &u8| !b"-+ #0123456789.*hlLjzt".contains(byte);
        rest = match (first == b'%').then(|| after.iter().position(is_letter)).flatten() {
            Some(end) => {
                text.extend(arguments.convert(&after[..end], after[end])?);
                &after[end + 1..]
            }
            None => {
                text.push(first);
                after
            }
        };
    }
    Ok((text, arguments.count))
}

fn render(specification: &str, argument: &Argument) -> Vec<u8> {
    let mut buffer = Vec::<u8>::with_capacity(MAX_CONVERSION_BYTES);
    let (to, format) = (buffer.as_mut_ptr().cast(), specification.as_ptr().cast::<c_char>());
    // SAFETY: `convert` builds a terminated format that has one `%`, no `*` and no `$`, and whose
    // letter and length take exactly this argument. `snprintf` writes the bytes that it counts, as
    // far as the buffer goes.
    unsafe {
        let length = match *argument {
            Argument::Int(value) => libc::snprintf(to, MAX_CONVERSION_BYTES, format, value),
            Argument::Long(value) => libc::snprintf(to, MAX_CONVERSION_BYTES, format, value),
            Argument::Double(value) => libc::snprintf(to, MAX_CONVERSION_BYTES, format, value),
            Argument::Text(ref text) => {
                libc::snprintf(to, MAX_CONVERSION_BYTES, format, text.as_ptr())
            }
        };
        buffer.set_len((length.max(0) as usize).min(MAX_CONVERSION_BYTES - 1));
    }
    buffer
}
