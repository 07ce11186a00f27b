//! A GPU back end: passes, which it gives their cost model, and code generation.

use std::{ptr, sync::Once};

use inkwell::{
    OptimizationLevel,
    llvm_sys::target_machine::{LLVMCodeGenFileType, LLVMTargetMachineEmitToMemoryBuffer},
    passes::PassBuilderOptions,
    targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple},
};

use crate::{error::Error, module::Module, strings};

pub struct Machine(TargetMachine);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// AMDGPU assembly, or PTX.
    Assembly,
    /// A relocatable ELF object; AMDGPU only.
    Object,
}

impl Machine {
    /// An empty `cpu` keeps passes from folding in facts of one architecture, such as its wave size.
    pub fn new(triple: &str, cpu: &str, features: &str, level: Level) -> Result<Self, Error> {
        static BACK_ENDS: Once = Once::new();
        // Only these two: rustc's LLVM lacks some of those that `initialize_all` would call.
        BACK_ENDS.call_once(|| {
            let config = InitializationConfig::default();
            Target::initialize_amd_gpu(&config);
            Target::initialize_nvptx(&config);
        });
        let level = match level {
            Level::O0 => OptimizationLevel::None,
            Level::O1 => OptimizationLevel::Less,
            Level::O2 | Level::Os | Level::Oz => OptimizationLevel::Default,
            Level::O3 => OptimizationLevel::Aggressive,
        };
        let llvm_triple = TargetTriple::create(triple);
        let machine = Target::from_triple(&llvm_triple).ok().and_then(|target| {
            let (relocation, code) = (RelocMode::PIC, CodeModel::Default);
            target.create_target_machine(&llvm_triple, cpu, features, level, relocation, code)
        });
        machine.map(Self).ok_or_else(|| Error::Target(triple.into()))
    }

    /// Runs passes given in the syntax of `opt -passes`.
    pub fn run_passes(&self, module: &mut Module<'_>, passes: &str) -> Result<(), Error> {
        let ran = module.raw().run_passes(passes, &self.0, PassBuilderOptions::create());
        ran.map_err(|cause| Error::Passes(cause.to_string_lossy().into_owned()))?;
        module.diagnostics().check()
    }

    pub fn data_layout(&self) -> String {
        self.0.get_target_data().get_data_layout().as_str().to_string_lossy().into_owned()
    }

    /// Generates code. It lowers `module` in place, so take the IR first if it is wanted too.
    pub fn emit(&self, module: &mut Module<'_>, kind: FileKind) -> Result<Vec<u8>, Error> {
        let kind = match kind {
            FileKind::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            FileKind::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut message, mut buffer) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: LLVM sets the message on failure and the buffer on success, for us to free.
        let bytes = unsafe {
            let (machine, module) = (self.0.as_mut_ptr(), module.raw().as_mut_ptr());
            if LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &mut message, &mut buffer)
                != 0
            {
                return Err(Error::Diagnosed(strings::take_message(message)));
            }
            strings::take_buffer(buffer)
        };
        module.diagnostics().check().map(|()| bytes)
    }
}
