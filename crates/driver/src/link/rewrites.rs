//! Runs the rewrites, and between their phases the optimization that `cc` kept the compiler from doing.

use llvm::{Level, Machine, Module};
use pipeline_config::{Settings, Stage};
use rewrite::{Phase, Remark, Target, Verdict};

use super::LinkError;
use crate::{
    Result,
    ir::{DEFERRED, fortran},
    stage,
};

pub(super) fn rewrite_program(
    module: &mut Module<'_>,
    target: &Target,
    machine: &Machine,
    settings: &Settings,
) -> Result<Vec<Remark>> {
    let mut remarks = Vec::new();
    let pipeline = stage::pipeline(settings, Stage::Link);
    for phase in Phase::ALL {
        prepare_for(phase, module, machine, pipeline.level, pipeline.openmp_opt)?;
        let of_phase = rewrite::ALL.iter().filter(|rewrite| rewrite.phase == phase);
        for rewrite in of_phase.filter(|rewrite| settings.link.rewrites.is_on(rewrite.name)) {
            remarks.extend(rewrite.apply(module, target)?);
        }
        let refused = remarks.iter().filter(|it| matches!(it.verdict, Verdict::Refused(_)));
        let refused = Vec::from_iter(refused.map(Remark::message));
        if !refused.is_empty() {
            return Err(LinkError::Refused(refused).into());
        }
    }
    Ok(remarks)
}

/// Takes the code from the phase before to `phase`. It sets LLVM's flags, and leaves OpenMPOpt on or
/// off as `openmp_opt` says.
pub fn prepare_for(
    phase: Phase,
    module: &mut Module<'_>,
    machine: &Machine,
    level: Level,
    openmp_opt: bool,
) -> Result<()> {
    match phase {
        Phase::Outlined => Ok(()),
        Phase::AsCompiled => Ok(fortran::inline_constructs(module, machine)?),
        Phase::Optimized => optimize_deferred(module, machine, level, openmp_opt),
    }
}

/// Runs clang's own pipeline for an object, if any of the code is still without it.
fn optimize_deferred(
    module: &mut Module<'_>,
    machine: &Machine,
    level: Level,
    openmp_opt: bool,
) -> Result<()> {
    let is_deferred = module.edit(|ir| {
        let mut functions = ir.functions();
        functions.retain(|function| function.string_attribute(DEFERRED).is_some());
        functions.iter().for_each(|&function| ir.remove_string_attribute(function, DEFERRED));
        !functions.is_empty()
    });
    if is_deferred {
        // OpenMPOpt would fold what the rewrites go by, and has its turn in LTO.
        llvm::set_flags(&["-openmp-opt-disable=true"])?;
        machine.run_passes(module, &format!("lto-pre-link<{level:?}>"))?;
        llvm::set_flags(&[format!("-openmp-opt-disable={}", !openmp_opt)])?;
    }
    Ok(())
}
