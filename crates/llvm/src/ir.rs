//! Small helpers over the C API, for what inkwell lacks or panics on.
#![allow(dead_code)]

use std::{
    ffi::{CStr, CString, c_char},
    slice,
};

use inkwell::{
    llvm_sys::{LLVMOpcode, LLVMTypeKind, core::*, prelude::*},
    values::{AsValueRef, FunctionValue},
};

/// `text` up to its first NUL.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).expect("the NULs are cut off")
}

/// Copies and frees a string of LLVM's.
///
/// # Safety
/// `message` is one that LLVM allocated for the caller to dispose of.
pub(crate) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller hands over a C string of LLVM's.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// Copies and frees a buffer of LLVM's.
///
/// # Safety
/// `buffer` is live, and the caller's to dispose of.
pub(crate) unsafe fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    // SAFETY: the bytes are copied before the buffer is freed.
    unsafe {
        let start = LLVMGetBufferStart(buffer).cast();
        let bytes = slice::from_raw_parts(start, LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

/// A value in a module that stays alive, and keeps the value, while this is used. Unlike inkwell's
/// enums, it can be any value: metadata, a token, inline assembly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value(LLVMValueRef);

impl Value {
    pub fn of(value: impl AsValueRef) -> Self {
        Self(value.as_value_ref())
    }

    pub fn raw(self) -> LLVMValueRef {
        self.0
    }

    fn non_null(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    /// Applies one of the `LLVMIsA…` tests.
    pub fn is(self, kind: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: those tests take any live value.
        !unsafe { kind(self.0) }.is_null()
    }

    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: LLVM gives the start and the length of a name that the value owns.
        let name =
            unsafe { slice::from_raw_parts(LLVMGetValueName2(self.0, &mut length).cast(), length) };
        String::from_utf8_lossy(name).into_owned()
    }

    pub fn ty(self) -> Type {
        // SAFETY: every value has a type.
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn opcode(self) -> Option<LLVMOpcode> {
        // SAFETY: each getter is called on the kind of value that it is for.
        unsafe {
            if self.is(LLVMIsAInstruction) {
                Some(LLVMGetInstructionOpcode(self.0))
            } else {
                self.is(LLVMIsAConstantExpr).then(|| LLVMGetConstOpcode(self.0))
            }
        }
    }

    pub fn operands(self) -> impl Iterator<Item = Self> {
        // SAFETY: only users are asked for their operands.
        let count = if self.is(LLVMIsAUser) { unsafe { LLVMGetNumOperands(self.0) } } else { 0 };
        // SAFETY: the index is in range.
        (0..count as u32)
            .filter_map(move |index| Self::non_null(unsafe { LLVMGetOperand(self.0, index) }))
    }

    /// What a call calls: a function, a pointer or inline assembly.
    pub fn callee(self) -> Option<Self> {
        // SAFETY: it is a call.
        self.is(LLVMIsACallInst).then(|| Self(unsafe { LLVMGetCalledValue(self.0) }))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Type(LLVMTypeRef);

impl Type {
    pub fn kind(self) -> LLVMTypeKind {
        // SAFETY: types live as long as their context.
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn is_vector(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMVectorTypeKind
    }

    /// The width of an integer, or of a vector's integer lanes.
    pub fn integer_bits(self) -> Option<u32> {
        // SAFETY: each getter is called on the kind of type that it is for.
        unsafe {
            let scalar = if self.is_vector() { Self(LLVMGetElementType(self.0)) } else { self };
            let is_integer = scalar.kind() == LLVMTypeKind::LLVMIntegerTypeKind;
            is_integer.then(|| LLVMGetIntTypeWidth(scalar.0))
        }
    }
}

pub(crate) fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = Value> {
    function.get_basic_block_iter().flat_map(|block| block.get_instructions()).map(Value::of)
}
