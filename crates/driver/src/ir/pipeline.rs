//! Turns a stage's switches into a pass pipeline, and the process-wide flags that go with it.

use llvm::{Context, Error, Level, Machine, Module};
use targets::Family;

use super::{assumptions, shield, workarounds};

/// The standard pipeline that a stage starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// For code that will be linked and optimized again. It has no vectorizers.
    PreLink,
    /// For a whole program.
    Lto,
}

#[derive(Debug, Clone)]
pub struct Pipeline {
    pub base: Base,
    pub level: Level,
    pub slp: bool,
    pub loop_vectorizer: bool,
    pub scalarizer: bool,
    pub attributor: bool,
    pub openmp_opt: bool,
    /// In the syntax of `opt -passes`.
    pub extra_passes: Vec<String>,
}

const ATTRIBUTOR: &str = "attributor";

/// Named alone, instcombine aborts unless one round of it reaches a fixed point.
const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

/// OpenMPOpt passes over a module that lacks these. They are text because clang's flags merge by
/// taking the larger value, which the C API cannot say.
const OPENMP_FLAGS: &str = r#"!llvm.module.flags = !{!0, !1}
    !0 = !{i32 7, !"openmp", i32 51}
    !1 = !{i32 7, !"openmp-device", i32 51}"#;

impl Pipeline {
    /// The process has to have been given [`Self::flags`].
    pub fn run<'c>(
        &self,
        context: &'c Context,
        module: &mut Module<'c>,
        machine: &Machine,
        family: Family,
    ) -> Result<(), Error> {
        if self.openmp_opt && !module.has_flag("openmp") {
            let mut flags = context.parse("OpenMP's module flags", OPENMP_FLAGS.as_bytes())?;
            flags.set_target(&module.triple(), &module.data_layout());
            module.link(flags)?;
        }
        let steps = self.steps();
        for steps in steps.chunk_by(|first, second| first != ATTRIBUTOR && second != ATTRIBUTOR) {
            if steps == [ATTRIBUTOR] {
                shield::run_around(
                    module,
                    machine,
                    ATTRIBUTOR,
                    workarounds::may_have_arguments_split,
                )?;
                workarounds::forget_invariant_loads(module, family);
            } else {
                machine.run_passes(module, &steps.join(","))?;
            }
        }
        match self.base {
            Base::PreLink => {
                workarounds::widen_argument_effects(module);
                assumptions::forget_those_on_addresses(module);
            }
            Base::Lto => workarounds::admit_recursion(module),
        }
        Ok(())
    }

    /// What [`set_flags`](llvm::set_flags) needs to switch passes off. The standard pipelines
    /// ignore the pass builder's own options for this, and no flag can be taken back, so each stage
    /// needs a process of its own.
    pub fn flags(&self) -> Vec<&'static str> {
        let switches = [
            (self.slp, "-vectorize-slp=false"),
            (self.loop_vectorizer, "-vectorize-loops=false"),
            // Interleaving is the loop vectorizer's other half.
            (self.loop_vectorizer, "-interleave-loops=false"),
            (self.openmp_opt, "-openmp-opt-disable"),
            // Workaround(speculated-noundef): the speculation pass, which runs only for GPUs, hoists a
            // call with its `noundef` attribute. Later passes then take the condition that guarded
            // it to be always true. The LTO pipeline lacks that pass.
            (self.base == Base::Lto, "-spec-exec-max-speculation-cost=0"),
        ];
        switches.into_iter().filter(|(is_on, _)| !is_on).map(|(_, flag)| flag).collect()
    }

    /// The passes, in the syntax of `opt -passes`. A switch adds its pass where the base has none.
    pub fn passes(&self) -> String {
        self.steps().join(",")
    }

    fn steps(&self) -> Vec<String> {
        let is_lto = self.base == Base::Lto;
        let has_vectorizers = is_lto && matches!(self.level, Level::O2 | Level::O3 | Level::Os);
        let has_openmp_opt = self.level != Level::O0;
        let base = format!("{}<{:?}>", if is_lto { "lto" } else { "thinlto-pre-link" }, self.level);
        let tidy = format!("function({INSTCOMBINE},simplifycfg)");
        let extra = self.extra_passes.iter().map(|passes| without_fixpoint_check(passes));
        let extra = extra.collect::<Vec<_>>().join(",");
        let steps = [
            (self.openmp_opt && !has_openmp_opt, "openmp-opt,cgscc(openmp-opt-cgscc)"),
            // AMDGPU lays out shared memory at the end of LTO, after which nothing may delete any.
            (self.attributor && is_lto, ATTRIBUTOR),
            (true, &base),
            (self.attributor && !is_lto, ATTRIBUTOR),
            (self.attributor && !is_lto, &tidy),
            (self.loop_vectorizer && !has_vectorizers, "function(loop-vectorize)"),
            (self.slp && !has_vectorizers, "function(slp-vectorizer)"),
            (!extra.is_empty(), &extra),
            // Last, or the vectorizers and instcombine put the vectors together again.
            (self.scalarizer, "function(scalarizer<load-store>)"),
        ];
        steps.into_iter().filter(|(runs, _)| *runs).map(|(_, passes)| passes.to_owned()).collect()
    }
}

fn without_fixpoint_check(passes: &str) -> String {
    const SEPARATORS: [char; 3] = [',', '(', ')'];
    let pieces = passes.split_inclusive(SEPARATORS).map(str::trim);
    pieces
        .map(|piece| match piece.trim_end_matches(SEPARATORS) {
            name @ "instcombine" => piece.replace(name, INSTCOMBINE),
            _ => piece.to_owned(),
        })
        .collect()
}
