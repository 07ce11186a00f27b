//! Text on the host's standard streams. The host does the formatting: NVIDIA's driver on NVPTX,
//! where everything goes to standard output, and libomptarget's RPC server on AMDGPU.

use core::ffi::c_char;

use crate::arch::driver;
use crate::libc::format::{Packed, string_limit};
use crate::libc::string;
use crate::{rpc::Port, rpc_client::Opcode};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Error,
}

/// A `FILE *`. Device code has only the shims' `stdout` and `stderr`, which are the host's codes for them.
pub type File = *const u8;
pub const STDOUT: File = core::ptr::without_provenance(2);

impl Stream {
    pub fn of(file: File) -> Self {
        if file == STDOUT { Self::Output } else { Self::Error }
    }
}

/// `printf` for the runtime's own use, with one word for each conversion: `%llu`, `%s` with no
/// precision, and the like.
///
/// # Safety
/// `format` is a C string, and the arguments suit it.
pub unsafe fn print(stream: Stream, format: *const c_char, arguments: &[u64]) -> i32 {
    let (format, arguments) = (format.cast(), arguments.as_ptr().cast());
    // SAFETY: the caller's promise.
    by_stream(stream, [Opcode::PrintToStdout, Opcode::PrintToStderr], |opcode| unsafe {
        send(opcode, format, arguments)
    })
}

/// C's `vfprintf`.
///
/// # Safety
/// `format` is a C string, and `arguments` a `va_list` that suits it.
pub unsafe fn print_variadic(stream: Stream, format: *const u8, arguments: *const u8) -> i32 {
    // SAFETY: the caller's promise.
    by_stream(stream, [Opcode::PrintPackedToStdout, Opcode::PrintPackedToStderr], |opcode| unsafe {
        send(opcode, format, arguments)
    })
}

/// C's `fflush`. NVIDIA's driver prints when the kernel ends, and cannot be hurried.
pub fn flush(file: File) -> i32 {
    if driver::HAS_VPRINTF {
        return 0;
    }
    Port::with(Opcode::Flush, |port| {
        port.send_word(file as u64);
        port.answer(0) as i32
    })
}

/// Lanes that call together share one opcode, so each stream gets a call of its own.
fn by_stream(stream: Stream, opcodes: [Opcode; 2], call: impl Fn(Opcode) -> i32) -> i32 {
    if stream == Stream::Output { call(opcodes[0]) } else { call(opcodes[1]) }
}

/// # Safety
/// `format` is a C string, and `arguments` suit it and are laid out as `opcode` says.
unsafe fn send(opcode: Opcode, format: *const u8, arguments: *const u8) -> i32 {
    if driver::HAS_VPRINTF {
        // SAFETY: the caller's promise.
        return unsafe { driver::vprintf(format, arguments) };
    }
    // The host reads the format and asks for the arguments' bytes, then for each string among them.
    let is_variadic = matches!(opcode, Opcode::PrintPackedToStdout | Opcode::PrintPackedToStderr);
    Port::with(opcode, |port| {
        let (mut next, mut is_arguments, mut is_format) = (format, false, true);
        loop {
            // SAFETY: the host asks only for what the format says is there.
            unsafe {
                let is_text = !is_arguments && !next.is_null();
                let length = if is_text {
                    let limit = if is_variadic && !is_format {
                        string_limit(string::bytes(format), Packed::new(arguments), next as u64)
                    } else {
                        usize::MAX
                    };
                    string::length(next, limit)
                } else if is_arguments {
                    port.answer(0) as usize
                } else {
                    0
                };
                port.send_bytes(next, length, is_text);
            }
            (is_arguments, is_format) = (is_format, false);
            next = if is_arguments { arguments } else { port.answer(1) as *const u8 };
            if !is_arguments && !port.any(!next.is_null()) {
                return port.answer(0) as i32;
            }
        }
    })
}
