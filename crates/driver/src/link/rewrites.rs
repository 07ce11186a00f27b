//! Runs the rewrites, and between their phases the optimization that `cc` kept the compiler from doing.

use llvm::{Level, Machine, Module};
use pipeline_config::{Settings, Stage};
use rewrite::{Phase, Remark, Target, Verdict};

use super::LinkError;
use crate::{
    Result,
    ir::{DEFERRED, fortran, promote},
    stage,
};

/// The flags that turn off, and on again, what has its turn in LTO. OpenMPOpt would fold what the
/// rewrites go by, and the vectorizers would take their time twice.
const LEFT_TO_LTO: [(&str, &str); 4] = [
    ("-openmp-opt-disable=true", "-openmp-opt-disable=false"),
    ("-vectorize-slp=false", "-vectorize-slp=true"),
    ("-vectorize-loops=false", "-vectorize-loops=true"),
    ("-interleave-loops=false", "-interleave-loops=true"),
];

pub(super) fn rewrite_program(
    module: &mut Module<'_>,
    target: &Target,
    machine: &Machine,
    settings: &Settings,
    llvm_args: &[String],
) -> Result<Vec<Remark>> {
    let mut remarks = Vec::new();
    let pipeline = stage::pipeline(settings, Stage::Link);
    let mut flags: Vec<&str> = pipeline.flags();
    flags.extend(settings.link.stage.llvm_args.iter().chain(llvm_args).map(String::as_str));
    for phase in Phase::ALL.into_iter().filter(|&phase| phase < Phase::Linked) {
        prepare_for(phase, module, machine, pipeline.level, &flags)?;
        remarks.extend(rewrite_in(phase, module, target, settings)?);
    }
    Ok(remarks)
}

pub(super) fn rewrite_in(
    phase: Phase,
    module: &mut Module<'_>,
    target: &Target,
    settings: &Settings,
) -> Result<Vec<Remark>> {
    let mut remarks = Vec::new();
    let of_phase = rewrite::ALL.iter().filter(|rewrite| rewrite.phase == phase);
    for rewrite in of_phase.filter(|rewrite| settings.link.rewrites.is_on(rewrite.name)) {
        remarks.extend(rewrite.apply(module, target)?);
    }
    let refused = remarks.iter().filter(|it| matches!(it.verdict, Verdict::Refused(_)));
    let refused = Vec::from_iter(refused.map(Remark::message));
    if refused.is_empty() { Ok(remarks) } else { Err(LinkError::Refused(refused).into()) }
}

/// Takes the code from the phase before to `phase`. It sets LLVM's flags, and leaves them as
/// `flags` has them. The way to `Linked` is the link itself.
pub fn prepare_for(
    phase: Phase,
    module: &mut Module<'_>,
    machine: &Machine,
    level: Level,
    flags: &[&str],
) -> Result<()> {
    match phase {
        Phase::Outlined | Phase::Linked => Ok(()),
        Phase::AsCompiled => Ok(fortran::inline_constructs(module, machine)?),
        Phase::Promoted => Ok(promote::constructs(module, machine)?),
        Phase::Optimized => optimize_deferred(module, machine, level, flags),
    }
}

/// Runs clang's own pipeline for an object, if any of the code is still without it.
fn optimize_deferred<'f>(
    module: &mut Module<'_>,
    machine: &Machine,
    level: Level,
    flags: &[&'f str],
) -> Result<()> {
    let is_deferred = module.edit(|ir| {
        let mut functions = ir.functions();
        functions.retain(|function| function.string_attribute(DEFERRED).is_some());
        functions.iter().for_each(|&function| ir.remove_string_attribute(function, DEFERRED));
        !functions.is_empty()
    });
    if is_deferred {
        llvm::set_flags(&LEFT_TO_LTO.map(|(off, _)| off))?;
        machine.run_passes(module, &format!("lto-pre-link<{level:?}>"))?;
        let name = |flag: &'f str| flag.trim_start_matches('-').split('=').next();
        let mut chosen = flags.to_vec();
        chosen.retain(|flag| LEFT_TO_LTO.iter().any(|(off, _)| name(off) == name(flag)));
        llvm::set_flags(&[&LEFT_TO_LTO.map(|(_, on)| on)[..], &chosen].concat())?;
    }
    Ok(())
}
