//! The owner of modules, which also collects LLVM's diagnostics.

use std::{cell::RefCell, ffi::c_void, fs::File, io::Read, path::Path, ptr, rc::Rc};

use inkwell::llvm_sys::{
    LLVMDiagnosticSeverity,
    bit_reader::LLVMParseBitcodeInContext2,
    core::{
        LLVMContextSetDiagnosticHandler, LLVMCreateMemoryBufferWithMemoryRangeCopy,
        LLVMDisposeMemoryBuffer, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
    },
    ir_reader::LLVMParseIRInContext2,
    prelude::LLVMDiagnosticInfoRef,
};

use crate::{Error, Module, ir};

pub const MAX_MODULE_BYTES: u64 = 512 << 20;
/// Bare bitcode, and bitcode in a wrapper.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

type Diagnostics = RefCell<Vec<Diagnostic>>;

/// Without a handler, LLVM prints a diagnostic and ends the process if it is an error.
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
        Module::new(self, self.raw.create_module(name))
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
                ir::c_string(name).as_ptr(),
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
            return Err(Error::Bitcode { name: name.into(), cause: self.take_errors() });
        } else if failed {
            // SAFETY: the text parser allocates a message when it fails.
            return Err(Error::Syntax(unsafe { ir::take_message(message) }));
        }
        // SAFETY: the parser made this module, and nothing else owns it.
        let module = Module::new(self, unsafe { inkwell::module::Module::new(module) });
        module.verify()?;
        Ok(module)
    }

    /// The warnings and remarks since the last call.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }

    /// Fails if LLVM has reported an error since the last call.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let errors = self.take_errors();
        if errors.is_empty() { Ok(()) } else { Err(Error::Diagnosed(errors)) }
    }

    pub(crate) fn take_errors(&self) -> String {
        let mut diagnostics = self.diagnostics.borrow_mut();
        let errors = diagnostics.extract_if(.., |entry| entry.severity == Severity::Error);
        errors.map(|entry| entry.message).collect::<Vec<_>>().join("\n")
    }
}

extern "C" fn collect(info: LLVMDiagnosticInfoRef, diagnostics: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer that `Context::new` gave it.
    let (severity, message, diagnostics) = unsafe {
        let message = ir::take_message(LLVMGetDiagInfoDescription(info));
        (LLVMGetDiagInfoSeverity(info), message, &*diagnostics.cast::<Diagnostics>())
    };
    let severity = match severity {
        LLVMDiagnosticSeverity::LLVMDSError => Severity::Error,
        LLVMDiagnosticSeverity::LLVMDSWarning => Severity::Warning,
        _ => Severity::Remark,
    };
    diagnostics.borrow_mut().push(Diagnostic { severity, message });
}
