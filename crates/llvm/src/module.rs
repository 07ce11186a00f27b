//! A module of IR: linking, running passes and writing it out.

use std::{fs, mem::ManuallyDrop, path::Path};

use inkwell::{
    llvm_sys::{bit_writer::LLVMWriteBitcodeToMemoryBuffer, linker::LLVMLinkModules2},
    passes::PassBuilderOptions,
    targets::{TargetData, TargetTriple},
};

use crate::{
    Context, Error, Machine, Pipeline,
    edit::{Ir, Opcode, Value},
    ir,
    passes::{ATTRIBUTOR, Base},
};

pub struct Module<'c> {
    raw: inkwell::module::Module<'c>,
    context: &'c Context,
}

impl<'c> Module<'c> {
    pub(crate) fn new(context: &'c Context, raw: inkwell::module::Module<'c>) -> Self {
        Self { raw, context }
    }

    pub(crate) fn raw(&self) -> &inkwell::module::Module<'c> {
        &self.raw
    }

    pub fn context(&self) -> &'c Context {
        self.context
    }

    /// The name that it was parsed under.
    pub fn name(&self) -> String {
        self.raw.get_name().to_string_lossy().into_owned()
    }

    pub fn triple(&self) -> String {
        self.raw.get_triple().as_str().to_string_lossy().into_owned()
    }

    pub fn data_layout(&self) -> String {
        self.raw.get_data_layout().as_str().to_string_lossy().into_owned()
    }

    pub fn set_target(&self, triple: &str, data_layout: &str) {
        self.raw.set_triple(&TargetTriple::create(triple));
        self.raw.set_data_layout(&TargetData::create(data_layout).get_data_layout());
    }

    pub fn verify(&self) -> Result<(), Error> {
        self.raw.verify().map_err(|cause| Error::Invalid {
            name: self.name(),
            cause: cause.to_string_lossy().lines().take(8).collect::<Vec<_>>().join("\n"),
        })
    }

    /// Moves everything that `other` defines into this module.
    pub fn link(&self, other: Module<'c>) -> Result<(), Error> {
        let name = other.name();
        // inkwell's own method would leave the context with a dangling diagnostic handler.
        let other = ManuallyDrop::new(other.raw);
        // SAFETY: both modules are live, and the call destroys `other`, which is not dropped here.
        match unsafe { LLVMLinkModules2(self.raw.as_mut_ptr(), other.as_mut_ptr()) } {
            0 => Ok(()),
            _ => Err(Error::Link { name, cause: self.context.take_errors() }),
        }
    }

    /// Runs a stage's passes. The process has to have been given [`Pipeline::flags`].
    pub fn optimize(&self, machine: &Machine, pipeline: &Pipeline) -> Result<(), Error> {
        if pipeline.openmp_opt && self.raw.get_flag("openmp").is_none() {
            self.flag_as_openmp()?;
        }
        for steps in pipeline.steps().split_inclusive(|step| step == ATTRIBUTOR) {
            self.run_passes(machine, &steps.join(","))?;
            if steps.last().is_some_and(|step| step == ATTRIBUTOR) {
                self.forget_invariant_loads();
            }
        }
        if pipeline.base == Base::PreLink {
            self.widen_argument_effects();
        }
        Ok(())
    }

    /// When every caller passes one global, OpenMPOpt puts it in place of the argument. It goes on
    /// believing that the function touches only its arguments' memory, and so deletes the calls.
    fn widen_argument_effects(&self) {
        let functions = Ir::new(&self.raw).functions().into_iter();
        for function in functions.filter(|function| !function.is_declaration()) {
            function.calls().into_iter().chain([function]).for_each(Value::widen_argument_effects);
        }
    }

    /// LLVM 22's Attributor marks loads as invariant that are not, such as those through a pointer
    /// that was itself loaded. Later passes then move them past the stores that they depend on.
    fn forget_invariant_loads(&self) {
        const CONSTANT_MEMORY: u32 = 4;
        let steps = Ir::new(&self.raw).functions().into_iter().flat_map(Value::instructions);
        for load in steps.filter(|step| step.has_opcode(Opcode::LLVMLoad)) {
            if load.operand(0).ty().address_space() != Some(CONSTANT_MEMORY) {
                load.remove_metadata("invariant.load");
            }
        }
    }

    /// Runs passes given in the syntax of `opt -passes`.
    pub fn run_passes(&self, machine: &Machine, passes: &str) -> Result<(), Error> {
        self.raw
            .run_passes(passes, machine.raw(), PassBuilderOptions::create())
            .map_err(|cause| Error::Passes(cause.to_string_lossy().into_owned()))?;
        self.context.check()
    }

    /// OpenMPOpt passes over a module that lacks these flags.
    fn flag_as_openmp(&self) -> Result<(), Error> {
        // clang's flags merge by taking the larger value, which the C API cannot say.
        const FLAGS: &str = r#"!llvm.module.flags = !{!0, !1}
            !0 = !{i32 7, !"openmp", i32 51}
            !1 = !{i32 7, !"openmp-device", i32 51}"#;
        let flags = self.context.parse("OpenMP's module flags", FLAGS.as_bytes())?;
        flags.set_target(&self.triple(), &self.data_layout());
        self.link(flags)
    }

    pub fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is new, and ours. inkwell's method would append a NUL to it.
        unsafe { ir::take_buffer(LLVMWriteBitcodeToMemoryBuffer(self.raw.as_mut_ptr())) }
    }

    pub fn text(&self) -> String {
        self.raw.print_to_string().to_string_lossy().into_owned()
    }

    /// Writes IR text if `path` ends in `.ll`, and bitcode otherwise.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let is_text = path.extension().is_some_and(|extension| extension == "ll");
        let bytes = if is_text { self.text().into_bytes() } else { self.bitcode() };
        fs::write(path, bytes).map_err(|cause| Error::Write { path: path.into(), cause })
    }
}
