//! The owner of modules, which reads them.

use std::{fs::File, io::Read, path::Path, ptr, rc::Rc};

use inkwell::llvm_sys::{
    bit_reader::LLVMParseBitcodeInContext2,
    core::{
        LLVMContextSetDiagnosticHandler, LLVMCreateMemoryBufferWithMemoryRangeCopy,
        LLVMDisposeMemoryBuffer,
    },
    ir_reader::LLVMParseIRInContext2,
};

use crate::{
    diagnostics::{Diagnostic, Diagnostics, collect},
    error::Error,
    module::Module,
    strings,
};

pub const MAX_MODULE_BYTES: u64 = 512 << 20;
/// Bare bitcode, and bitcode in a wrapper.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

pub struct Context {
    // Declared first so that it is dropped first: it points at `diagnostics`.
    raw: inkwell::context::Context,
    diagnostics: Rc<Diagnostics>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    pub fn new() -> Self {
        let context = Self { raw: inkwell::context::Context::create(), diagnostics: Rc::default() };
        let diagnostics = Rc::as_ptr(&context.diagnostics).cast_mut().cast();
        // SAFETY: `diagnostics` is on the heap and outlives the LLVM context.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw.raw(), Some(collect), diagnostics) };
        context
    }

    pub fn empty_module(&self, name: &str) -> Module<'_> {
        Module::new(&self.diagnostics, self.raw.create_module(name))
    }

    /// Reads a file of bitcode or IR text.
    pub fn read(&self, path: &Path) -> Result<Module<'_>, Error> {
        let name = path.display().to_string();
        let unreadable = |cause| Error::Read { path: path.into(), cause };
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_MODULE_BYTES {
            return Err(Error::TooLarge { name });
        }
        let mut bytes = Vec::new();
        file.take(MAX_MODULE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        self.parse(&name, &bytes)
    }

    /// Parses and verifies bitcode or IR text, which errors call `name`.
    ///
    /// LLVM can crash on bitcode that is damaged in the middle: read users' files in a worker.
    pub fn parse(&self, name: &str, bytes: &[u8]) -> Result<Module<'_>, Error> {
        if bytes.len() as u64 > MAX_MODULE_BYTES {
            return Err(Error::TooLarge { name: name.into() });
        }
        let is_bitcode = BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic));
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if !is_bitcode && (bytes.is_empty() || bytes.contains(&0)) {
            return Err(Error::NotIr { name: name.into() });
        }
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the buffer is a copy, which neither parser keeps or frees.
        let failed = unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                bytes.as_ptr().cast(),
                bytes.len(),
                strings::c_string(name).as_ptr(),
            );
            let failed = if is_bitcode {
                LLVMParseBitcodeInContext2(self.raw.raw(), buffer, &mut module)
            } else {
                LLVMParseIRInContext2(self.raw.raw(), buffer, &mut module, &mut message)
            };
            LLVMDisposeMemoryBuffer(buffer);
            failed != 0
        };
        if failed && is_bitcode {
            return Err(Error::Bitcode {
                name: name.into(),
                cause: self.diagnostics.take_errors(),
            });
        } else if failed {
            // SAFETY: the text parser allocates a message when it fails.
            return Err(Error::Syntax(unsafe { strings::take_message(message) }));
        }
        // SAFETY: the parser made this module, and nothing else owns it.
        let module =
            Module::new(&self.diagnostics, unsafe { inkwell::module::Module::new(module) });
        module.verify()?;
        Ok(module)
    }

    /// A module with only the declaration of a function, given as `i32 @name(ptr, i8 zeroext)`.
    pub fn declaration(&self, origin: &str, function: &str) -> Result<Module<'_>, Error> {
        self.parse(origin, format!("declare {function}").as_bytes()).map_err(|error| match error {
            // The parser's line and column are those of the text above, not of the user's file.
            Error::Syntax(cause) => {
                let cause = cause.split_once(": error: ").map_or(&*cause, |(_, cause)| cause);
                Error::Syntax(format!("{origin}: {cause}"))
            }
            other => other,
        })
    }

    /// The warnings and remarks since the last call.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }
}
