//! What a stage's settings mean to LLVM.

use llvm::{Level, Machine};
use pipeline_config::{OptLevel, Settings, Stage};
use targets::Family;

use crate::{
    Result,
    ir::pipeline::{Base, Pipeline},
};

pub(crate) fn pipeline(settings: &Settings, stage: Stage) -> Pipeline {
    let flags = settings.stage(stage);
    Pipeline {
        base: if stage == Stage::Link { Base::Lto } else { Base::PreLink },
        level: match flags.opt_level {
            OptLevel::O0 => Level::O0,
            OptLevel::O1 => Level::O1,
            OptLevel::O2 => Level::O2,
            OptLevel::O3 => Level::O3,
            OptLevel::Os => Level::Os,
            OptLevel::Oz => Level::Oz,
        },
        slp: flags.slp,
        loop_vectorizer: flags.loop_vectorizer,
        scalarizer: flags.scalarizer,
        attributor: flags.attributor,
        openmp_opt: flags.openmp_opt,
        extra_passes: flags.passes.clone(),
    }
}

/// The back end for code that has to serve every architecture of `family`.
pub fn family_machine(family: Family) -> Result<Machine> {
    Ok(Machine::new(family.triple(), "", &family.description().features, Level::O3)?)
}
