//! Builds the runtime: the `compile`, `optimize` and `export` stages for each family at once, and
//! then the output folder.

mod family;
pub(crate) mod jobs;
pub(crate) mod output;
mod rustc;
mod user_sources;

use std::{collections::BTreeMap, path::Path, thread};

use pipeline_config::Plan;
use targets::Family;

use self::family::{Built, FamilyBuild};
use crate::{
    Error, Observer, Result, RuntimeDir,
    cache::Cache,
    files,
    manifest::Manifest,
    settings,
    sources::Sources,
    timings::Timings,
    toolchain::{Clang, Rust, Vendors},
};

pub struct Request<'a> {
    pub plan: &'a Plan,
    pub families: &'a [Family],
    pub folder: &'a RuntimeDir,
    /// Turn the runtime's assumptions into checks.
    pub debug: bool,
    /// Leave each stage's IR in the folder's `temps`.
    pub save_temps: bool,
    /// Time each stage and pass, and leave the result in the folder's `timings.json`.
    pub timings: bool,
}

impl<'a> Request<'a> {
    /// A release build for every family, which leaves nothing but the runtime.
    pub fn new(plan: &'a Plan, folder: &'a RuntimeDir) -> Self {
        let families = &Family::ALL;
        Self { plan, families, folder, debug: false, save_temps: false, timings: false }
    }
}

pub struct Summary {
    pub manifest: Manifest,
    /// The families that went through the stages, and did not come from the cache.
    pub rebuilt: Vec<Family>,
    /// Whether the folder differs from what it was.
    pub changed: bool,
    pub timings: Timings,
    pub vendors: Vendors,
}

/// Builds the runtime. The running program has to serve as the [worker](crate::worker).
pub fn build(request: &Request<'_>, observer: Observer<'_>) -> Result<Summary> {
    let session = Session::new(request, observer)?;
    let folder = request.folder;
    let temps = request.save_temps.then(|| folder.temps());
    temps.as_deref().map_or(Ok(()), files::create_folder)?;
    let needs_stages = request.save_temps || request.timings;
    let mut built = session.for_each_family(|build, scratch| {
        let cached = if needs_stages { None } else { build.cached() };
        cached.map_or_else(|| build.run(scratch, temps.as_deref()), Ok)
    })?;
    built.extend(session.kept_families());
    built.sort_by_key(|built| built.family);

    let vendors = Vendors::find();
    let contents = output::runtime_files(&built, &vendors)?;
    let mut manifest = Manifest {
        format: Manifest::FORMAT.into(),
        version: Manifest::VERSION,
        tools: session.tools(),
        debug: request.debug,
        settings: settings::of_runtime(request.plan),
        targets: built.iter().map(|built| (built.family, built.target.clone())).collect(),
        files: BTreeMap::new(),
    };
    contents.iter().for_each(|(name, bytes)| manifest.record(name, bytes));
    let changed = output::publish(folder, &manifest, contents)?;

    let rebuilt =
        built.iter().filter(|built| !built.times.is_empty()).map(|it| it.family).collect();
    let timings = Timings::new(built.into_iter().flat_map(|built| built.times).collect());
    if request.timings {
        timings.write(&folder.timings())?;
    }
    Ok(Summary { manifest, rebuilt, changed, timings, vendors })
}

/// The folder `chosen`, or else the default one, which is built if it lacks `family`.
pub fn runtime_for(
    family: Family,
    chosen: Option<&Path>,
    observer: Observer<'_>,
) -> Result<RuntimeDir> {
    let folder = RuntimeDir::or_default(chosen)?;
    // One that is there stays as it is, since it may have been built with other settings.
    if chosen.is_none() && folder.require(family).is_err() {
        build(&Request::new(&Plan::default(), &folder), observer)?;
    }
    folder.require(family).map(|()| folder)
}

/// Runs clippy on the runtime as it is compiled for each family.
pub fn lint(request: &Request<'_>, observer: Observer<'_>) -> Result<()> {
    Session::new(request, observer)?.for_each_family(|build, scratch| build.lint(scratch)).map(drop)
}

/// What the families' builds share.
struct Session<'a> {
    request: &'a Request<'a>,
    observer: Observer<'a>,
    sources: Sources,
    cache: Cache,
    /// Absent without the built-in runtime.
    rust: Option<Rust>,
    /// Absent without C or C++ sources.
    clang: Option<Clang>,
}

impl<'a> Session<'a> {
    fn new(request: &'a Request<'a>, observer: Observer<'a>) -> Result<Self> {
        let runtime = &request.plan.runtime;
        if !runtime.builtin && runtime.sources.is_empty() {
            let help = "add your own with `--source FILE` or `runtime.sources`".to_owned();
            let location = request.plan.location("runtime.builtin");
            return Err(location.error("the runtime has no sources", Some(help)).into());
        }
        let needs = runtime.sources.iter().map(|path| user_sources::needs_clang(path));
        let needs_clang = needs.collect::<Result<Vec<_>>>()?.contains(&true);
        Ok(Self {
            request,
            observer,
            sources: Sources::find()?,
            rust: runtime.builtin.then(Rust::find).transpose()?,
            clang: needs_clang.then(Clang::find).transpose()?,
            cache: Cache::open()?,
        })
    }

    /// Does `work` for the families in parallel, each with a scratch folder of its own.
    fn for_each_family<T: Send>(
        &self,
        work: impl Fn(&FamilyBuild<'_>, &Path) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let work = |family| {
            let scratch = files::scratch_folder()?;
            let outcome = FamilyBuild::new(self, family).and_then(|it| work(&it, scratch.path()));
            self.observer.0(crate::Event::Done(family));
            outcome
        };
        thread::scope(|scope| {
            let families = Family::ALL.into_iter().filter(|it| self.request.families.contains(it));
            let threads: Vec<_> =
                families.map(|family| scope.spawn(move || work(family))).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .map(|outcome| outcome.unwrap_or_else(|it| std::panic::resume_unwind(it)))
                .collect::<Result<_, Error>>()
        })
    }

    /// The families that the folder has and the request leaves out. They stay if they are up to
    /// date, since one manifest cannot describe two different builds.
    fn kept_families(&self) -> Vec<Built> {
        let present =
            Manifest::read(self.request.folder).into_iter().flat_map(|it| it.targets.into_keys());
        let left_out = present.filter(|family| !self.request.families.contains(family));
        let keep = |family| {
            let kept = FamilyBuild::new(self, family).ok().and_then(|build| build.cached());
            if kept.is_none() {
                self.observer.warn(format!(
                    "removing the {family} runtime, which is out of date; add `--target {family}` to rebuild it"
                ));
            }
            kept
        };
        left_out.filter_map(keep).collect()
    }

    fn tools(&self) -> BTreeMap<String, String> {
        let tools = [
            ("devicertl", Some(env!("CARGO_PKG_VERSION").to_owned())),
            ("llvm", Some(llvm::version())),
            ("rustc", self.rust.as_ref().map(|rust| rust.version.clone())),
            ("clang", self.clang.as_ref().map(|clang| clang.version.clone())),
        ];
        tools.into_iter().filter_map(|(name, version)| Some((name.into(), version?))).collect()
    }
}
