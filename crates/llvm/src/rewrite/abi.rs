//! What several rewrites need to know of the calls that clang 22 emits.

use std::collections::HashSet;

use crate::edit::{Ir, Opcode, Value};

pub const TEAMS_REDUCE: &str = "__kmpc_nvptx_teams_reduce_nowait_v2";

/// Entry points that do the same inside and outside a parallel region.
const INDIFFERENT: [&str; 3] =
    ["omp_get_team_num", "omp_get_num_teams", "__kmpc_global_thread_num"];
const POINTER_BYTES: i64 = 8;
const LARGEST_TEAM: i64 = 1024;

/// Fields of a kernel's `ConfigurationEnvironmentTy`.
const EXECUTION_MODE: usize = 2;
const MAX_THREADS: usize = 4;
const REDUCTION_DATA_SIZE: usize = 7;
const REDUCTION_BUFFER_LENGTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Generic,
    Spmd,
}

/// The constant through which a kernel tells the runtime and libomptarget how to launch it.
pub struct KernelEnvironment<'m> {
    variable: Value<'m>,
    configuration: Value<'m>,
}

impl<'m> KernelEnvironment<'m> {
    pub fn of(ir: Ir<'m>, kernel: Value<'m>) -> Option<Self> {
        let [init] = calls_in(kernel, "__kmpc_target_init")[..] else { return None };
        let [environment, _launch] = init.arguments()?;
        let variable = ir.place(environment).base;
        Some(Self { variable, configuration: variable.initializer()?.field(0)? })
    }

    /// `None` for a generic kernel that has been made SPMD, whose side effects are now guarded.
    pub fn mode(&self) -> Option<Mode> {
        match self.configuration.field(EXECUTION_MODE)?.as_int()? {
            1 => Some(Mode::Generic),
            2 => Some(Mode::Spmd),
            _ => None,
        }
    }

    /// No team of this kernel is larger.
    pub fn max_threads(&self) -> u32 {
        let limit = self.configuration.field(MAX_THREADS).and_then(Value::as_int);
        limit.filter(|limit| (1..LARGEST_TEAM).contains(limit)).unwrap_or(LARGEST_TEAM) as u32
    }

    /// Spares libomptarget the allocation of a cross-team buffer at every launch.
    pub fn drop_reduction_buffer(self) -> Option<()> {
        let mut configuration = self.configuration;
        for index in [REDUCTION_DATA_SIZE, REDUCTION_BUFFER_LENGTH] {
            let zero = configuration.field(index)?.ty().constant(0);
            configuration = configuration.with_field(index, zero);
        }
        self.variable.set_initializer(self.variable.initializer()?.with_field(0, configuration));
        Some(())
    }
}

/// The call that starts `region` and its kernel's environment, if the kernel is SPMD and the region
/// asks for all its threads.
pub fn whole_team_call<'m>(
    ir: Ir<'m>,
    region: Value<'m>,
) -> Option<(Value<'m>, KernelEnvironment<'m>)> {
    let parallel = region.only_user().filter(|it| it.is_call_to("__kmpc_parallel_60"))?;
    let [_, _, condition, threads, _, _, _, _, _, _] = parallel.arguments()?;
    let environment = KernelEnvironment::of(ir, parallel.function())?;
    let is_whole = condition.as_int() == Some(1) && threads.as_int() == Some(-1);
    (region.is_local() && is_whole && environment.mode() == Some(Mode::Spmd))
        .then_some((parallel, environment))
}

/// The calls in `function` of functions whose name starts with `prefix`.
pub fn calls_in<'m>(function: Value<'m>, prefix: &str) -> Vec<Value<'m>> {
    let matches = |it: &Value| it.callee().is_some_and(|callee| callee.name().starts_with(prefix));
    function.instructions().into_iter().filter(matches).collect()
}

/// Whether `function` calls only the entry points in `allowed`, and code that calls none.
/// A name that ends in `_` stands for all that start with it.
pub fn calls_only(function: Value<'_>, allowed: &[&str]) -> bool {
    let is_match = |it: &str, name: &str| name == it || it.ends_with('_') && name.starts_with(it);
    let (mut seen, mut pending) = (HashSet::from([function]), vec![function]);
    while let Some(caller) = pending.pop() {
        for call in caller.instructions().into_iter().filter(|it| it.is_call()) {
            let Some(callee) = call.callee() else { return false };
            let name = callee.name();
            if !callee.is_declaration() {
                pending.extend(seen.insert(callee).then_some(callee));
            } else if !(name.starts_with("llvm.")
                || INDIFFERENT.contains(&name.as_str())
                || caller == function && allowed.iter().any(|it| is_match(it, &name)))
            {
                return false;
            }
        }
    }
    true
}

/// The size of each variable in a local array of pointers, which is how clang passes the
/// variables of a `reduction` or `copyprivate` clause.
pub fn listed_sizes<'m>(ir: Ir<'m>, list: Value<'m>) -> Option<Vec<u64>> {
    let list = Some(ir.place(list)).filter(|it| it.base.has_opcode(Opcode::LLVMAlloca))?;
    let length = ir.object_size(list.base)? / POINTER_BYTES as u64;
    let mut sizes = vec![None; usize::try_from(length).ok().filter(|&it| it <= 4096)?];
    for access in list.base.accesses() {
        if access.callee().is_some_and(|callee| callee.name().starts_with("__kmpc_")) {
            continue;
        }
        let [value, address] = access.operands()[..] else { return None };
        let slot = ir.place(address);
        if !access.has_opcode(Opcode::LLVMStore)
            || slot.base != list.base
            || slot.offset % POINTER_BYTES != 0
            || value.ty() != ir.pointer()
        {
            return None;
        }
        let size = variable_size(ir, value)?;
        let entry = sizes.get_mut(usize::try_from(slot.offset / POINTER_BYTES).ok()?)?;
        if entry.replace(size).is_some_and(|other| other != size) {
            return None;
        }
    }
    sizes.into_iter().collect::<Option<_>>().filter(|_| list.offset == 0)
}

/// The size of the variable that starts at `address`.
pub fn variable_size<'m>(ir: Ir<'m>, address: Value<'m>) -> Option<u64> {
    let place = Some(ir.place(ir.forwarded(address))).filter(|place| place.offset == 0)?;
    if place.base.is_call_to("__kmpc_alloc_shared") {
        let [bytes] = place.base.arguments()?;
        return u64::try_from(bytes.as_int()?).ok();
    }
    ir.object_size(place.base)
}
