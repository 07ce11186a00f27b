//! Kernels, and the parallel regions that they start.

use std::mem::offset_of;

use abi::{
    entry::DEFAULT_NUM_THREADS,
    environment::{self, Configuration, ExecutionMode},
};
use llvm::ir::{Editor, Function, Ir, TypeKind, Value};

use super::calls::{Parallel, TargetInit};
use crate::remark::{Reason, require};

const LARGEST_TEAM: i64 = 1024;
/// Unreachable functions can call each other in a circle.
const MAX_NESTING: usize = 64;
const CONFIGURATION: usize = offset_of!(environment::KernelEnvironment, configuration);

/// The attribute of a region whose outer loop is still there, but makes one pass.
pub const RUNS_ONCE: &str = "devicertl-runs-once";
/// The reason for whatever needs the optimizer to have inlined a construct into its kernel.
pub const NOT_IN_KERNEL: &str = "it is compiled at -O0, or is in a function that its kernel calls";

/// The constant through which a kernel tells the runtime and libomptarget how to launch it.
#[derive(Clone, Copy)]
pub struct KernelEnvironment<'m> {
    ir: Ir<'m>,
    variable: Value<'m>,
}

impl<'m> KernelEnvironment<'m> {
    /// The environment of the kernel that starts in `function`.
    pub fn of(ir: Ir<'m>, function: Function<'m>) -> Option<Self> {
        let variable = ir.place(TargetInit::only_in(function)?.environment).base;
        let environment = Self { ir, variable };
        environment.configuration().map(|_| environment)
    }

    /// The environment of the kernel that `function` was outlined from, at any remove.
    pub fn around(ir: Ir<'m>, function: Function<'m>) -> Option<Self> {
        let parent = |it: &Function<'m>| {
            it.only_user().filter(|user| user.is_instruction()).map(Value::function)
        };
        let mut outer = std::iter::successors(Some(function), parent).take(MAX_NESTING);
        outer.find_map(|function| Self::of(ir, function))
    }

    fn configuration(self) -> Option<Value<'m>> {
        let whole = self.variable.initializer()?;
        whole.field(self.field_at(whole, CONFIGURATION)?)
    }

    /// The index of the field of a struct that starts `offset` bytes into it.
    fn field_at(self, of: Value<'m>, offset: usize) -> Option<usize> {
        let fields = (of.ty().kind() == TypeKind::Struct).then(|| self.ir.fields(of.ty()))?;
        fields.iter().position(|&(start, _)| start == offset as u64)
    }

    fn setting(self, offset: usize) -> Option<i64> {
        let configuration = self.configuration()?;
        configuration.field(self.field_at(configuration, offset)?)?.as_int()
    }

    pub fn mode(self) -> ExecutionMode {
        let mode = self.setting(offset_of!(Configuration, execution_mode));
        mode.map_or(ExecutionMode::BARE, |mode| ExecutionMode(mode as u8))
    }

    /// No team of this kernel is larger.
    pub fn max_threads(self) -> u32 {
        let limit = self.setting(offset_of!(Configuration, max_threads));
        limit.filter(|limit| (1..LARGEST_TEAM).contains(limit)).unwrap_or(LARGEST_TEAM) as u32
    }

    /// Spares libomptarget the allocation of a cross-team buffer at every launch.
    pub fn drop_reduction_buffer(self, editor: Editor<'m>) {
        self.set(editor, offset_of!(Configuration, reduction_bytes), 0);
        self.set(editor, offset_of!(Configuration, reduction_slots), 0);
    }

    /// What libomptarget allocates for each slot of the cross-team buffer.
    pub fn reduction_bytes(self) -> u64 {
        self.setting(offset_of!(Configuration, reduction_bytes)).unwrap_or(0) as u64
    }

    pub fn set_reduction_bytes(self, editor: Editor<'m>, bytes: u64) {
        self.set(editor, offset_of!(Configuration, reduction_bytes), bytes);
    }

    /// Every region that the kernel starts has to have a wrapper.
    pub fn make_generic(self, editor: Editor<'m>) {
        self.set(
            editor,
            offset_of!(Configuration, execution_mode),
            ExecutionMode::GENERIC.0.into(),
        );
        self.set(editor, offset_of!(Configuration, needs_worker_loop), 1);
    }

    fn set(self, editor: Editor<'m>, offset: usize, number: u64) -> Option<()> {
        let (whole, configuration) = (self.variable.initializer()?, self.configuration()?);
        let index = self.field_at(configuration, offset)?;
        let ty = configuration.field(index).filter(|it| it.as_int().is_some())?.ty();
        let configuration = configuration.with_field(index, ty.constant(number));
        let whole = whole.with_field(self.field_at(whole, CONFIGURATION)?, configuration);
        editor.set_initializer(self.variable, whole);
        Some(())
    }
}

/// The call that starts `region` and its kernel's environment, if the kernel is SPMD and the region
/// asks for all its threads.
pub fn whole_team_call<'m>(
    ir: Ir<'m>,
    region: Function<'m>,
) -> Result<(Parallel<'m>, KernelEnvironment<'m>), Reason> {
    let parallel = region.only_user().and_then(Parallel::of).filter(|_| region.is_local());
    let parallel =
        parallel.ok_or("it is not directly in a `parallel` construct that starts its kernel")?;
    let environment = KernelEnvironment::of(ir, parallel.call.function()).ok_or(NOT_IN_KERNEL)?;
    require(parallel.if_clause.as_int() == Some(1), "the region has an `if` clause")?;
    let is_default = parallel.num_threads.as_int() == Some(DEFAULT_NUM_THREADS);
    require(is_default, "the region has a num_threads clause")?;
    require(environment.mode() == ExecutionMode::SPMD, "the kernel has a sequential part")?;
    Ok((parallel, environment))
}
