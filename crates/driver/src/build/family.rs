//! Builds the runtime for one family: from the cache, or through the three stages.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use fs_err as fs;
use pipeline_config::{Source, Stage};
use targets::Family;

use super::{
    Session,
    jobs::{Compile, Export, Input, Optimize, Outcome, Step},
    rustc::Compiler,
    user_sources::Translator,
};
use crate::{
    Error, Result,
    exports::ExportList,
    files, manifest, settings,
    sources::Sources,
    timings::{PassTime, StageTime},
    toolchain,
    worker::{Job, Worker},
};

pub(super) struct Built {
    pub family: Family,
    pub bitcode: Vec<u8>,
    pub target: manifest::Target,
    /// Empty if it came from the cache.
    pub times: Vec<StageTime>,
}

/// The inputs of one family's build, read and hashed.
pub(super) struct FamilyBuild<'a> {
    session: &'a Session<'a>,
    family: Family,
    list: ExportList,
    user_modules: Vec<Vec<u8>>,
    translation_seconds: f64,
    sources_hash: String,
    cache_key: String,
}

impl<'a> FamilyBuild<'a> {
    pub fn new(session: &'a Session<'a>, family: Family) -> Result<Self> {
        let Session { request, observer, .. } = *session;
        let (plan, debug) = (request.plan, request.debug);
        let list = export_list(session, family)?;
        let clang = session.clang.as_ref();
        let translator =
            Translator { clang, family, defines: &plan.runtime.defines, debug, observer };
        let start = Instant::now();
        let user_modules = plan.runtime.sources.iter().map(|path| translator.translate(path));
        let user_modules = user_modules.collect::<Result<Vec<_>>>()?;
        let translation_seconds = start.elapsed().as_secs_f64();

        let module_hashes: Vec<_> = user_modules.iter().map(|bytes| files::sha256(bytes)).collect();
        let builtin = plan.runtime.builtin.then_some(&session.sources);
        let sources_hash = files::sha256_of(&(builtin, module_hashes));
        // The tool's own file stands for its lowering and checks, which change without a new version.
        let tool = fs::metadata(toolchain::own_path()?)?;
        let tools = (session.tools(), tool.len(), tool.modified().ok());
        let cache_key = files::sha256_of(&(
            family,
            debug,
            &sources_hash,
            &list,
            settings::of_runtime(plan),
            tools,
        ));
        Ok(Self {
            session,
            family,
            list,
            user_modules,
            translation_seconds,
            sources_hash,
            cache_key,
        })
    }

    pub fn cached(&self) -> Option<Built> {
        let entry = self.session.cache.get(&self.cache_key)?;
        let (target, bitcode) = entry.split_at(entry.iter().position(|&byte| byte == b'\n')? + 1);
        let target = serde_json::from_slice(target).ok()?;
        Some(Built { family: self.family, bitcode: bitcode.into(), target, times: Vec::new() })
    }

    /// Runs the stages in the empty folder `scratch`. With `temps`, each leaves its IR there.
    pub fn run(&self, scratch: &Path, temps: Option<&Path>) -> Result<Built> {
        let Self { session, family, .. } = *self;
        let output = |stage: Stage| scratch.join(format!("{stage}.bc"));
        let step = |stage: Stage| Step {
            family,
            output: output(stage),
            text: temps.map(|temps| temps.join(format!("{family}-{stage}.ll"))),
        };
        let mut times = Vec::new();

        let (compile, front_ends) = self.prepare_compile(step(Stage::Compile), scratch)?;
        self.work(Stage::Compile, &compile, &mut times)?;
        times[0].seconds += front_ends.iter().map(|front_end| front_end.seconds).sum::<f64>();
        times[0].passes.splice(0..0, front_ends);

        session.observer.step(family, "Optimizing", "the runtime");
        let optimize = Optimize { step: step(Stage::Optimize), input: output(Stage::Compile) };
        self.work(Stage::Optimize, &optimize, &mut times)?;

        session.observer.step(family, "Exporting", "the runtime");
        let (input, list) = (output(Stage::Optimize), self.list.clone());
        let export = Export { step: step(Stage::Export), input, list };
        let Outcome { exports, imports, .. } = self.work(Stage::Export, &export, &mut times)?;

        let bitcode = files::read(&output(Stage::Export))?;
        let (triple, sources) = (family.triple().into(), self.sources_hash.clone());
        let target = manifest::Target { triple, sources, exports, imports };
        let heading = serde_json::to_string(&target).expect("a target is plain data") + "\n";
        session.cache.put(&self.cache_key, &[heading.as_bytes(), &bitcode].concat())?;
        Ok(Built { family, bitcode, target, times })
    }

    pub fn lint(&self, scratch: &Path) -> Result<()> {
        let Some(compiler) = self.compiler() else { return Ok(()) };
        let sysroot = compiler.sysroot()?;
        self.session.observer.step(self.family, "Linting", "the runtime");
        self.session.sources.write_to(scratch)?;
        compiler.lint(&sysroot, scratch)
    }

    fn compiler(&self) -> Option<Compiler<'_>> {
        let Session { request, observer, rust, cache, .. } = self.session;
        let (sizes, debug, observer) = (&request.plan.runtime, request.debug, *observer);
        Some(Compiler { rust: rust.as_ref()?, cache, family: self.family, sizes, debug, observer })
    }

    /// Puts every module in `scratch`, and says how long the front ends took.
    fn prepare_compile(&self, step: Step, scratch: &Path) -> Result<(Compile, Vec<PassTime>)> {
        let Self { session, family, .. } = *self;
        let list = self.list.clone();
        let mut job =
            Compile { step, rust: None, shims: Vec::new(), user_sources: Vec::new(), list };
        let mut front_ends = Vec::new();
        let compiler = self.compiler();
        let sysroot: Option<PathBuf> = compiler.as_ref().map(Compiler::sysroot).transpose()?;
        session.observer.step(family, "Compiling", "the runtime");
        if let Some((compiler, sysroot)) = compiler.zip(sysroot) {
            let start = Instant::now();
            session.sources.write_to(scratch)?;
            compiler.compile(&sysroot, scratch, job.rust.insert(scratch.join("rust.bc")))?;
            front_ends
                .push(PassTime { name: "rustc".into(), seconds: start.elapsed().as_secs_f64() });
            job.shims.extend(
                Sources::shims(family).map(|name| Input { path: scratch.join(&name), name }),
            );
        }
        if session.clang.is_some() {
            front_ends.push(PassTime { name: "clang".into(), seconds: self.translation_seconds });
        }
        let sources = session.request.plan.runtime.sources.iter().zip(&self.user_modules);
        for (index, (source, bytes)) in sources.enumerate() {
            let path = scratch.join(format!("source-{index}"));
            files::write(&path, bytes)?;
            job.user_sources.push(Input { name: source.display().to_string(), path });
        }
        Ok((job, front_ends))
    }

    fn work<J: Job<Output = Outcome>>(
        &self,
        stage: Stage,
        job: &J,
        times: &mut Vec<StageTime>,
    ) -> Result<Outcome> {
        let Self { session: &Session { request, observer, .. }, family, .. } = *self;
        let worker =
            Worker { plan: request.plan, stage, family, time_passes: request.timings, observer };
        let sources = &request.plan.runtime.sources;
        let (outcome, time) = worker.run(job).map_err(|error| match error {
            Error::Stage(cause) => {
                Error::Stage(format!("the `{stage}` stage failed for {family}: {cause}"))
            }
            // LLVM trusts bitcode, so a flipped bit in one of the user's files can end this way.
            Error::Crash { .. } if stage == Stage::Compile && !sources.is_empty() => {
                let names: Vec<_> = sources.iter().map(|path| path.to_string_lossy()).collect();
                Error::Stage(format!("one of {} may be damaged: {error}", names.join(", ")))
            }
            other => other,
        })?;
        outcome.warnings.iter().for_each(|warning| observer.warn(format!("{family}: {warning}")));
        times.push(time);
        Ok(outcome)
    }
}

/// The built-in list, with the user's laid over it.
fn export_list(session: &Session<'_>, family: Family) -> Result<ExportList> {
    let runtime = &session.request.plan.runtime;
    let builtin = Source::new(Sources::EXPORT_LIST, session.sources.text(Sources::EXPORT_LIST)?);
    let mut list = ExportList::parse(&builtin, family)?;
    if !runtime.builtin {
        list.make_optional();
    }
    for path in &runtime.export_lists {
        list.0.extend(ExportList::parse(&Source::read(path)?, family)?.0);
    }
    runtime.exports.iter().for_each(|name| list.require(name, "`runtime.exports`"));
    Ok(list)
}
