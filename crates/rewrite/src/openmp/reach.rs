//! What code can reach of the runtime and of the hardware.

use std::collections::HashSet;

use abi::entry::{self, direct};
use llvm::ir::{Function, Ir, Opcode, Slot, Value};

use super::{
    calls::{Parallel, describe},
    numbers::Number,
};
use crate::{
    flang,
    pass::Target,
    remark::{Reason, demangle, require},
};

/// How the names of the vendors' mathematical functions start. Some have inline assembly.
const VENDOR_MATH: [&str; 4] = ["__nv_", "__nvvm_reflect", "__ocml_", "__ocmlpriv_"];
/// Entry points with other names need no team: they print, allocate, or only compute.
const OF_TEAMS: [&str; 5] =
    [entry::CONSTRUCT_PREFIX, "omp", "llvm_omp", "__llvm_omp", "__devicertl_"];
/// Parts of the names of intrinsics that tell a thread where it is.
const OF_PLACES: [&str; 7] =
    ["sreg", "workitem", "workgroup", "mbcnt", "implicitarg", "dispatch", "wave"];

/// These read no team state, and do the same inside and outside a region.
pub const STATELESS: [&str; 12] = [
    "omp_get_team_num",
    "omp_get_num_teams",
    "omp_get_wtime",
    "omp_is_initial_device",
    "ompx_block_id",
    "ompx_grid_dim",
    "ompx_thread_id",
    "ompx_block_dim",
    direct::PREFIX,
    entry::FLUSH,
    entry::ACTIVE_LANES,
    entry::SYNC_LANES,
];

/// Whether it is a vendor's mathematical function, or a call of it will be sent to one.
pub fn is_vendor_math(function: Function<'_>) -> bool {
    let name = function.name();
    let will_be = |it: &&str| name == **it || name.strip_suffix('f') == Some(it);
    VENDOR_MATH.iter().any(|it| name.starts_with(it))
        || function.is_declaration() && flang::MATH_FUNCTIONS.iter().any(will_be)
}

/// A name that ends in `_` stands for all that start with it.
pub fn is_listed(name: &str, list: &[&str]) -> bool {
    list.iter().any(|&it| name == it || it.ends_with('_') && name.starts_with(it))
}

/// Some functions, and all that they call.
pub struct Reach<'m> {
    /// What reasons call the code, as in "the loop".
    subject: &'static str,
    pub functions: Vec<Function<'m>>,
    /// Their calls of what has no body here, or of no known function.
    pub calls: Vec<Value<'m>>,
}

impl<'m> Reach<'m> {
    /// It stops at the regions that `root` starts.
    pub fn of(subject: &'static str, root: Function<'m>) -> Self {
        Self::walk(subject, root, false)
    }

    pub fn with_regions(subject: &'static str, root: Function<'m>) -> Self {
        Self::walk(subject, root, true)
    }

    fn walk(subject: &'static str, root: Function<'m>, enters_regions: bool) -> Self {
        let (mut functions, mut calls, mut next) = (vec![root], Vec::new(), 0);
        let mut seen = HashSet::from([root]);
        while let Some(&function) = functions.get(next) {
            next += 1;
            for call in function.instructions().into_iter().filter(|it| it.is(Opcode::Call)) {
                let body = call.callee().filter(|&it| !it.is_declaration() && !is_vendor_math(it));
                calls.extend(body.is_none().then_some(call));
                let region = Parallel::of(call).filter(|_| enters_regions);
                let entered = body.or(region.and_then(|it| it.region.as_function()));
                functions.extend(entered.filter(|&it| seen.insert(it)));
            }
        }
        Self { subject, functions, calls }
    }

    /// Checks that it asks of the runtime only what needs no team, and what `is_allowed` picks.
    pub fn require_only(
        &self,
        target: &Target,
        is_allowed: impl Fn(Value<'m>, &str) -> bool,
    ) -> Result<(), Reason> {
        for &call in &self.calls {
            let unknown =
                || format!("{} has a call through a pointer, or inline assembly", self.subject);
            let callee = call.callee().ok_or_else(unknown)?;
            let name = callee.name();
            let is_service = !OF_TEAMS.iter().any(|it| name.starts_with(it))
                && (target.entry_points.contains(&name)
                    || target.arch.capabilities().driver_symbols.contains(&name));
            if !(callee.is_reserved()
                || is_vendor_math(callee)
                || is_service
                || is_allowed(call, &name))
            {
                return Err(format!("{} {}", self.subject, describe(&name)).into());
            }
        }
        Ok(())
    }

    /// Checks that nothing tells the kernel how many teams and threads it has, or which it is.
    pub fn require_blind(&self, target: &Target) -> Result<(), Reason> {
        let is_construct = |name: &str| {
            name.starts_with(entry::CONSTRUCT_PREFIX) || name.starts_with("__devicertl_")
        };
        self.require_only(target, |call, name| Number::own(call).is_some() || is_construct(name))?;
        let tells = |it: &Function<'m>| {
            let name = it.name();
            it.is_reserved()
                && (it.has_attribute(Slot::Whole, "convergent")
                    && name.contains("amdgcn") | name.contains("nvvm")
                    || OF_PLACES.iter().any(|part| name.contains(part)))
        };
        match self.calls.iter().filter_map(|it| it.callee()).find(tells) {
            Some(intrinsic) => Err(format!("{} calls `{}`", self.subject, intrinsic.name()).into()),
            None => Ok(()),
        }
    }

    /// Checks that it uses no variable in shared memory, but for those whose names `is_allowed` picks.
    pub fn require_no_shared(
        &self,
        ir: Ir<'m>,
        space: u32,
        is_allowed: fn(&str) -> bool,
    ) -> Result<(), Reason> {
        let variables = ir.variables().into_iter();
        let mut shared = variables
            .filter(|it| it.ty().address_space() == Some(space) && !is_allowed(&it.name()));
        let is_here =
            |user: &Value<'m>| user.as_function().is_some_and(|it| self.functions.contains(&it));
        match shared.find(|it| it.referrers().iter().any(is_here)) {
            Some(variable) => Err(format!(
                "{} keeps `{}` in a team's memory",
                self.subject,
                demangle(&variable.name())
            )
            .into()),
            None => Ok(()),
        }
    }
}

/// Checks that the runtime has our own entry points for teams that are whole blocks.
pub fn require_direct(target: &Target) -> Result<(), Reason> {
    let has_all = [direct::BARRIER, entry::BlockReduce::NAME]
        .iter()
        .all(|&it| target.entry_points.contains(it));
    require(has_all, "this runtime lacks the entry points for it")
}
