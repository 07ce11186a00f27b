//! Turns AMDGPU machine code into text, one instruction at a time.

use std::{ffi::CStr, ptr, sync::Once};

use inkwell::{
    llvm_sys::disassembler::{
        LLVMCreateDisasmCPU, LLVMDisasmContextRef, LLVMDisasmDispose, LLVMDisasmInstruction,
    },
    targets::{InitializationConfig, Target},
};

use crate::{error::Error, strings::c_string};

unsafe extern "C" {
    // inkwell leaves this one out.
    safe fn LLVMInitializeAMDGPUDisassembler();
}

pub struct Disassembler(LLVMDisasmContextRef);

impl Disassembler {
    /// For a processor that LLVM knows, such as `gfx90a`, in its default wave size.
    pub fn for_amdgpu(processor: &str) -> Result<Self, Error> {
        static BACK_END: Once = Once::new();
        BACK_END.call_once(|| {
            Target::initialize_amd_gpu(&InitializationConfig::default());
            LLVMInitializeAMDGPUDisassembler();
        });
        let (triple, name) = (c"amdgcn-amd-amdhsa", c_string(processor));
        // SAFETY: both are C strings, and the callbacks and their data are optional.
        let context = unsafe {
            LLVMCreateDisasmCPU(triple.as_ptr(), name.as_ptr(), ptr::null_mut(), 0, None, None)
        };
        if context.is_null() { Err(Error::Target(processor.into())) } else { Ok(Self(context)) }
    }

    /// The text and the length in bytes of the instruction that `code` starts with, if it is one.
    pub fn instruction(&self, code: &[u8]) -> Option<(String, usize)> {
        let mut text = [0u8; 512];
        // SAFETY: LLVM only reads the code, and writes no more text than it is given room for.
        let length = unsafe {
            let (bytes, count) = (code.as_ptr().cast_mut(), code.len() as u64);
            LLVMDisasmInstruction(self.0, bytes, count, 0, text.as_mut_ptr().cast(), text.len())
        };
        let text = CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy();
        (length != 0).then(|| (text.trim().to_owned(), length))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the context is this value's own.
        unsafe { LLVMDisasmDispose(self.0) }
    }
}

#[test]
fn an_instruction_has_its_text_and_length() {
    let disassembler = Disassembler::for_amdgpu("gfx942").unwrap();
    let code = [0xff, 0x02, 0x00, 0x7e, 0x78, 0x56, 0x34, 0x12, 0, 0, 0, 0];
    assert_eq!(disassembler.instruction(&code), Some(("v_mov_b32_e32 v0, 0x12345678".into(), 8)));
    assert_eq!(disassembler.instruction(&[0xff; 8]), None);
}
