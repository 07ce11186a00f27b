//! What LLVM reports while it works. Without a handler it prints each diagnostic, and ends the
//! process if that is an error.

use std::{cell::RefCell, ffi::c_void};

use inkwell::llvm_sys::{
    LLVMDiagnosticSeverity,
    core::{LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity},
    prelude::LLVMDiagnosticInfoRef,
};

use crate::{error::Error, strings};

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

#[derive(Default)]
pub(crate) struct Diagnostics(RefCell<Vec<Diagnostic>>);

impl Diagnostics {
    pub fn take(&self) -> Vec<Diagnostic> {
        self.0.take()
    }

    /// Fails if LLVM has reported an error since the last call.
    pub fn check(&self) -> Result<(), Error> {
        let errors = self.take_errors();
        if errors.is_empty() { Ok(()) } else { Err(Error::Diagnosed(errors)) }
    }

    pub fn take_errors(&self) -> String {
        let mut diagnostics = self.0.borrow_mut();
        let errors = diagnostics.extract_if(.., |entry| entry.severity == Severity::Error);
        errors.map(|entry| entry.message).collect::<Vec<_>>().join("\n")
    }
}

/// The handler of a context, which has to be given a pointer to [`Diagnostics`] with it.
pub(crate) extern "C" fn collect(info: LLVMDiagnosticInfoRef, diagnostics: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer that `Context::new` gave it.
    let (severity, message, diagnostics) = unsafe {
        let message = strings::take_message(LLVMGetDiagInfoDescription(info));
        (LLVMGetDiagInfoSeverity(info), message, &*diagnostics.cast::<Diagnostics>())
    };
    let severity = match severity {
        LLVMDiagnosticSeverity::LLVMDSError => Severity::Error,
        LLVMDiagnosticSeverity::LLVMDSWarning => Severity::Warning,
        _ => Severity::Remark,
    };
    diagnostics.0.borrow_mut().push(Diagnostic { severity, message });
}
