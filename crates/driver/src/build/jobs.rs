//! The three stages of the runtime's build, as their worker processes run them.

use std::path::PathBuf;

use llvm::{
    Context, Module, Severity,
    ir::{self, Linkage},
};
use pipeline_config::{Settings, Stage};
use serde::{Deserialize, Serialize};
use targets::Family;

use crate::{
    Error, Result,
    exports::{ExportList, Shape, Visibility},
    files,
    ir::{lower, symbols},
    stage, verify,
    worker::Job,
};

/// clang's builtins ask whether the code object is of version 5 or later, the only ones that
/// libomptarget loads. This is linked in only where a source asks.
const OLDEST_AMDGPU_ABI: &str = "@__oclc_ABI_version = linkonce_odr addrspace(4) constant i32 500";

/// What the stages have in common.
#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub family: Family,
    pub output: PathBuf,
    /// Where to leave the stage's IR as text, even if it then fails its checks.
    pub text: Option<PathBuf>,
}

/// A module in a file, and the name that the user knows it by.
#[derive(Serialize, Deserialize)]
pub(crate) struct Input {
    pub name: String,
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Compile {
    pub step: Step,
    pub rust: Option<PathBuf>,
    pub shims: Vec<Input>,
    pub user_sources: Vec<Input>,
    pub list: ExportList,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Optimize {
    pub step: Step,
    pub input: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Export {
    pub step: Step,
    pub input: PathBuf,
    pub list: ExportList,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub warnings: Vec<String>,
    pub exports: Vec<String>,
    pub imports: Vec<String>,
}

impl Job for Compile {
    const NAME: &str = "compile";
    type Output = Outcome;

    fn run(self, settings: &Settings) -> Result<Outcome> {
        let (context, step) = (Context::new(), &self.step);
        let empty = || {
            let mut module = context.empty_module("devicertl");
            module.set_target(step.family.triple(), &step.family.description().data_layout);
            module
        };
        let (mut runtime, mut users) = (empty(), empty());
        if let Some(rust) = &self.rust {
            runtime.link(context.read(rust)?)?;
            lower::rust(&mut runtime);
        }
        for shim in &self.shims {
            step.read(&context, shim)?.map_or(Ok(()), |shim| runtime.link(shim))?;
        }
        let mut warnings = Vec::new();
        for source in &self.user_sources {
            match step.read(&context, source)? {
                Some(module) => users.link(module)?,
                None => {
                    warnings.push(format!("{} is for the other family, and left out", source.name))
                }
            }
        }
        if step.family == Family::Amdgpu {
            let mut version = context.parse("the ABI version", OLDEST_AMDGPU_ABI.as_bytes())?;
            version.set_target(&users.triple(), &users.data_layout());
            users.link(version)?;
        }
        let (ours, theirs) = (runtime.symbols(), users.symbols());
        let is_used = |name: &str| self.list.exports(name) || ours.iter().any(|it| it.name == name);
        if !theirs.is_empty() && !theirs.iter().any(|it| it.is_defined && is_used(&it.name)) {
            warnings.push(
                "the added sources define nothing that is exported; name their symbols in \
                 `runtime.exports`"
                    .into(),
            );
        }
        symbols::yield_to(&mut runtime, &users);
        runtime.link(users)?;
        lower::runtime(&mut runtime, step.family);
        step.run_passes(&context, &mut runtime, settings, Stage::Compile)?;
        let mut outcome = step.finish(&context, &runtime, settings, Stage::Compile)?;
        outcome.warnings.extend(warnings);
        Ok(outcome)
    }
}

impl Job for Optimize {
    const NAME: &str = "optimize";
    type Output = Outcome;

    fn run(self, settings: &Settings) -> Result<Outcome> {
        let context = Context::new();
        let mut runtime = context.read(&self.input)?;
        self.step.run_passes(&context, &mut runtime, settings, Stage::Optimize)?;
        self.step.finish(&context, &runtime, settings, Stage::Optimize)
    }
}

impl Job for Export {
    const NAME: &str = "export";
    type Output = Outcome;

    fn run(self, settings: &Settings) -> Result<Outcome> {
        let Self { step, input, list } = self;
        let context = Context::new();
        let mut runtime = context.read(&input)?;
        runtime.rename("devicertl");
        symbols::internalize_except(&mut runtime, |name| list.exports(name));
        step.run_passes(&context, &mut runtime, settings, Stage::Export)?;
        stage::family_machine(step.family)?
            .run_passes(&mut runtime, "globaldce,strip-dead-prototypes")?;
        // Only now, because LLVM inlines nothing that is weak.
        symbols::publish(&mut runtime, |name| {
            let entry = list.0.get(name)?;
            let visibility = match entry.visibility {
                Visibility::Default => ir::Visibility::Default,
                Visibility::Hidden => ir::Visibility::Hidden,
                Visibility::Protected => ir::Visibility::Protected,
            };
            Some((if entry.is_weak { Linkage::WeakAny } else { Linkage::External }, visibility))
        });
        for entry in list.0.values() {
            if let Shape::Function(text) = &entry.shape {
                runtime.adopt_extensions(&context.declaration(&entry.origin, text)?);
            }
        }
        runtime.edit(|editor| editor.annotate_all(abi::entry::RUNTIME_ANNOTATION));
        let mut outcome = step.finish(&context, &runtime, settings, Stage::Export)?;
        verify::refuse(verify::runtime(&context, &runtime, step.family, &list, settings)?)?;
        for symbol in runtime.symbols() {
            let names = if symbol.is_defined { &mut outcome.exports } else { &mut outcome.imports };
            names.push(symbol.name);
        }
        outcome.exports.sort();
        outcome.imports.sort();
        Ok(outcome)
    }
}

impl Step {
    /// The module of `input`, unless it is for the other family.
    fn read<'c>(&self, context: &'c Context, input: &Input) -> Result<Option<Module<'c>>> {
        let (triple, layout) = (self.family.triple(), &self.family.description().data_layout);
        let bytes = files::read(&input.path)?;
        let mut module = context.parse(&input.name, &bytes)?;
        if module.triple().is_empty()
            && let Ok(text) = str::from_utf8(&bytes)
        {
            // The parser takes the alignments that the text leaves out from the data layout.
            let text = text.trim_start_matches('\u{feff}');
            module = context.parse(
                &input.name,
                format!("target datalayout = \"{layout}\" {text}").as_bytes(),
            )?;
        }
        let found = module.triple();
        match Family::of_triple(&found) {
            Some(family) if family != self.family => return Ok(None),
            None if !found.is_empty() => {
                return Err(Error::ForeignSource { name: input.name.clone(), triple: found });
            }
            _ => module.set_target(triple, layout),
        }
        Ok(Some(module))
    }

    fn run_passes<'c>(
        &self,
        context: &'c Context,
        module: &mut Module<'c>,
        settings: &Settings,
        stage: Stage,
    ) -> Result<()> {
        let machine = stage::family_machine(self.family)?;
        Ok(stage::pipeline(settings, stage).run(context, module, &machine, self.family)?)
    }

    fn finish(
        &self,
        context: &Context,
        module: &Module<'_>,
        settings: &Settings,
        stage: Stage,
    ) -> Result<Outcome> {
        [Some(&self.output), self.text.as_ref()]
            .into_iter()
            .flatten()
            .try_for_each(|path| module.write(path))?;
        module.verify()?;
        verify::refuse(verify::integers(module, settings, stage))?;
        // Some remarks come unasked; the user sees them when `llvm-args` has asked for any.
        let wants_remarks = settings.stage(stage).llvm_args.iter().any(|it| it.contains("remarks"));
        let diagnostics = context.take_diagnostics().into_iter();
        let shown = diagnostics.filter(|it| wants_remarks || it.severity == Severity::Warning);
        Ok(Outcome { warnings: shown.map(|it| it.message).collect(), ..Outcome::default() })
    }
}
