//! Kernels, and the parallel regions that they start.

use std::mem::offset_of;

use abi::{
    entry::DEFAULT_NUM_THREADS,
    environment::{self, Configuration, ExecutionMode},
};
use llvm::ir::{Editor, Function, Ir, TypeKind, Value};

use super::{
    calls::{Parallel, TargetInit, calls_in},
    numbers::GridSize,
    reach::Reach,
};
use crate::{
    pass::Target,
    remark::{Reason, require},
};

const LARGEST_TEAM: i64 = 1024;
/// Unreachable functions can call each other in a circle.
const MAX_NESTING: usize = 64;
const CONFIGURATION: usize = offset_of!(environment::KernelEnvironment, configuration);

/// The attribute of a kernel whose sequential part a rewrite has made fit for every thread to run.
pub const REPLICATED: &str = "devicertl-replicated";
/// The attribute of a kernel whose loops step by the number of threads in the launch.
pub const STRIDES_OVER_GRID: &str = "devicertl-strides-over-grid";
const PREFERS_LARGEST_TEAMS: &str = "devicertl-prefers-largest-teams";
/// The mark of a `distribute` loop of which the program cannot tell how it is shared out.
pub const FREE_SCHEDULE: &str = "devicertl-free-schedule";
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
        Self::of(ir, Self::kernel_around(ir, function)?)
    }

    /// The function in which that kernel starts.
    pub fn kernel_around(ir: Ir<'m>, function: Function<'m>) -> Option<Function<'m>> {
        let parent = |it: &Function<'m>| {
            it.only_user().filter(|user| user.is_instruction()).map(Value::function)
        };
        let mut outer = std::iter::successors(Some(function), parent).take(MAX_NESTING);
        outer.find(|&function| Self::of(ir, function).is_some())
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

    /// Whether it has a `teams` construct with no `num_teams` clause.
    pub fn chooses_teams(self) -> bool {
        self.setting(offset_of!(Configuration, max_teams)) == Some(0)
    }

    /// With no clause, libomptarget starts no team that would lack an iteration of the kernel's loop.
    pub fn grid_size(self, is_signed: bool) -> GridSize {
        match self.setting(offset_of!(Configuration, max_teams)) {
            Some(0) if !is_signed => GridSize::Below32Bits,
            Some(0..=0x10_0000) => GridSize::Below31Bits,
            _ => GridSize::Any,
        }
    }

    /// Has every thread run the kernel from its start. With `GENERIC_SPMD`, libomptarget starts a team
    /// for each iteration of its loop, and with `SPMD` a thread.
    pub fn make_spmd(self, editor: Editor<'m>, mode: ExecutionMode) {
        self.set(editor, offset_of!(Configuration, execution_mode), mode.0.into());
        self.set(editor, offset_of!(Configuration, needs_worker_loop), 0);
    }

    /// Has libomptarget start teams of this size, unless a clause asks for smaller ones.
    pub fn set_team_size(self, editor: Editor<'m>, kernel: Function<'m>, threads: u32) {
        self.set(editor, offset_of!(Configuration, min_threads), threads.into());
        self.set(editor, offset_of!(Configuration, max_threads), threads.into());
        editor.set_string_attribute(kernel, PREFERS_LARGEST_TEAMS, "");
        let bounds = [
            ("amdgpu-flat-work-group-size", format!("1,{threads}")),
            ("nvvm.maxntid", threads.to_string()),
            ("omp_target_thread_limit", threads.to_string()),
        ];
        for (key, value) in bounds.iter().filter(|(key, _)| kernel.string_attribute(key).is_some())
        {
            editor.set_string_attribute(kernel, key, value);
        }
    }

    /// For after LTO, in which OpenMPOpt takes back the size that [`Self::set_team_size`] prefers.
    pub fn restore_team_sizes(editor: Editor<'m>) {
        let kernels = editor.definitions().into_iter();
        for kernel in kernels.filter(|it| it.string_attribute(PREFERS_LARGEST_TEAMS).is_some()) {
            let Some(variable) = editor.variable(&(kernel.name() + environment::SUFFIX)) else {
                continue;
            };
            let environment = Self { ir: *editor, variable };
            let threads = environment.max_threads().into();
            environment.set(editor, offset_of!(Configuration, min_threads), threads);
        }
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
    let parallel = region.users().into_iter().find_map(Parallel::of).filter(|_| region.is_local());
    let parallel =
        parallel.ok_or("it is not directly in a `parallel` construct that starts its kernel")?;
    let environment = KernelEnvironment::of(ir, parallel.call.function()).ok_or(NOT_IN_KERNEL)?;
    require(parallel.if_clause.as_int() == Some(1), "the region has an `if` clause")?;
    let is_default = parallel.num_threads.as_int() == Some(DEFAULT_NUM_THREADS);
    require(is_default, "the region has a num_threads clause")?;
    let kernel = parallel.call.function();
    require(runs_on_all_threads(environment, kernel), "the kernel has a sequential part")?;
    require(region.only_user().is_some(), "the region is started in more than one place")?;
    let sets_size = |call: &Value<'m>| match call.callee() {
        Some(callee) => callee.name().starts_with("omp_set_"),
        None => true,
    };
    let may_set_size = Reach::of("the kernel", kernel).calls.iter().any(sets_size);
    require(!may_set_size, "the code around the region may change its number of threads")?;
    Ok((parallel, environment))
}

/// Whether every thread runs the kernel's own code as it stands. In one that the compiler has made SPMD,
/// parts of it are guarded.
pub fn runs_on_all_threads<'m>(environment: KernelEnvironment<'m>, kernel: Function<'m>) -> bool {
    environment.mode() == ExecutionMode::SPMD || kernel.string_attribute(REPLICATED).is_some()
}

/// Each kernel that has its start in its own code, with that call and its environment.
pub fn kernels(ir: Ir<'_>) -> Vec<(Function<'_>, TargetInit<'_>, KernelEnvironment<'_>)> {
    let kernels = ir.definitions().into_iter().filter(|it| it.is_kernel());
    let start = |it| Some((it, TargetInit::only_in(it)?, KernelEnvironment::of(ir, it)?));
    kernels.filter_map(start).collect()
}

/// Checks that the program cannot tell how many teams and threads the kernel has, and returns its code.
pub fn require_blind<'m>(
    target: &Target,
    kernel: Function<'m>,
    environment: KernelEnvironment<'m>,
) -> Result<Reach<'m>, Reason> {
    require(environment.chooses_teams(), "it has a num_teams clause")?;
    let reach = Reach::with_regions("it", kernel);
    reach.require_blind(target)?;
    Ok(reach)
}

/// flang ends a reduction across teams with a barrier, at which a team of one thread has no one to wait for.
pub fn drop_sequential_barriers<'m>(ir: Editor<'m>, kernel: Function<'m>) {
    calls_in(kernel, abi::entry::BARRIER).into_iter().for_each(|call| ir.erase(call));
}
