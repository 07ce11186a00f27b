//! What a rewrite is, and how one is run.

use std::collections::BTreeSet;

use llvm::{
    Module,
    ir::{Editor, Value},
};
use targets::{AddressSpaces, Arch};

use crate::remark::{Reason, Remark, Verdict};

pub struct Rewrite {
    /// Its setting under `link`, which is on by default.
    pub name: &'static str,
    /// What it does, for `explain`.
    pub summary: &'static str,
    /// What a construct costs without it: the reason for the default, and the hint in a report.
    pub without: &'static str,
    pub phase: Phase,
    pub(crate) run: fn(&mut Pass<'_, '_>),
}

/// `cc` leaves the optimization of each source to the link stage, which does it before `Optimized`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The code is as flang emitted it, with a function for each construct. Those that are not
    /// regions are then inlined.
    Outlined,
    /// The code is as clang emitted it, unless another command compiled and optimized it.
    AsCompiled,
    /// Unless it was compiled at `-O0`, a kernel's sequential part is one function, as is each region,
    /// and only the variables whose address is needed are in memory.
    Promoted,
    /// The code is as it would be in an object, at its own level of optimization.
    Optimized,
    /// The runtime has been added, and LTO is done.
    Linked,
}

impl Phase {
    pub const ALL: [Self; 5] =
        [Self::Outlined, Self::AsCompiled, Self::Promoted, Self::Optimized, Self::Linked];
}

/// What a program is being linked for, and with.
pub struct Target {
    pub arch: Arch,
    /// The architecture's, unless the program was compiled for another.
    pub warp_size: u32,
    /// What the runtime exports. A replacement may lack our own entry points.
    pub entry_points: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "`link.{rewrite}` broke the program, which is a bug; turn it off with `--set link.{rewrite}=false`: {cause}"
)]
pub struct Invalid {
    rewrite: &'static str,
    cause: llvm::Error,
}

impl Rewrite {
    /// Rewrites each construct that fits, verifies the module, and says what became of each.
    pub fn apply(&self, module: &mut Module<'_>, target: &Target) -> Result<Vec<Remark>, Invalid> {
        let mut remarks = module.edit(|ir| {
            let mut pass = Pass { ir, target, name: self.name, remarks: Vec::new() };
            (self.run)(&mut pass);
            pass.remarks
        });
        module.verify().map_err(|cause| Invalid { rewrite: self.name, cause })?;
        remarks
            .sort_by_key(|remark| abi::kernel_name::origin(&remark.function).map(|(_, line)| line));
        Ok(remarks)
    }
}

/// One run of one rewrite.
pub(crate) struct Pass<'t, 'm> {
    pub ir: Editor<'m>,
    pub target: &'t Target,
    name: &'static str,
    remarks: Vec<Remark>,
}

impl<'m> Pass<'_, 'm> {
    /// Tries `rewrite` on the construct that has the instruction `construct`, and notes the outcome.
    /// It must finish its checks before its first edit.
    pub fn attempt(
        &mut self,
        construct: Value<'m>,
        rewrite: impl FnOnce(&Self) -> Result<(), Reason>,
    ) {
        // Made first, since the rewrite may erase the instruction.
        let mut remark = Remark::about(self.name, construct);
        if let Err(reason) = rewrite(self) {
            remark.verdict = reason.into_verdict();
        }
        // Inlining makes copies of a construct, which the user wrote once.
        let is_same = |it: &Remark| {
            (&it.place, &it.location, &it.verdict)
                == (&remark.place, &remark.location, &remark.verdict)
        };
        if remark.verdict == Verdict::Applied || !self.remarks.iter().any(is_same) {
            self.remarks.push(remark);
        }
    }

    pub fn address_spaces(&self) -> AddressSpaces {
        self.target.arch.capabilities().address_spaces
    }
}
