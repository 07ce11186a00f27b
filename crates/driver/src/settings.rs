//! Which settings each command can honour. None is ignored in silence.

use pipeline_config::{Origin, Plan, Setting, Stage};
use serde_json::{Value, json};

use crate::{Error, Observer, Result, RuntimeDir, manifest::Manifest};

/// The one setting of the runtime that a link can change.
const HEAP_BYTES: &str = "runtime.heap-bytes";

/// The settings that shape the runtime, as its manifest has them: files go without their folders.
pub(crate) fn of_runtime(plan: &Plan) -> Value {
    let mut runtime = plan.runtime.clone();
    for path in runtime.sources.iter_mut().chain(&mut runtime.export_lists) {
        *path = path.file_name().unwrap_or_default().to_string_lossy().as_ref().into();
    }
    json!({ "runtime": runtime, "compile": plan.compile, "optimize": plan.optimize, "export": plan.export })
}

/// For a command that links nothing, and whose result is the same whatever the link's settings. A file
/// may hold those too, for other commands.
pub fn mention_unused(plan: &Plan, fix: &str, observer: Observer<'_>) {
    for setting in
        plan.entries().iter().filter(|it| it.origin == Origin::CommandLine && is_for_link(it))
    {
        observer.warn(format!("`{}` does not change the runtime; {fix}", setting.name()));
    }
}

/// For a command that links with a finished runtime, which has to have been built as `plan` says.
pub fn check_for_link(plan: &Plan, runtime: &RuntimeDir) -> Result<()> {
    let given = plan.entries().iter().filter(|it| it.origin != Origin::Default && !is_for_link(it));
    let (wanted, defaults) = (of_runtime(plan), of_runtime(&Plan::default()));
    // Another project's runtime has no manifest, and an older one lacks the newer keys.
    let manifest = Manifest::read(runtime).ok();
    let can_size_heap = manifest
        .iter()
        .flat_map(|it| it.targets.values())
        .any(|target| target.exports.iter().any(|export| export == abi::heap::ARENA));
    let built = manifest.map_or(Value::Null, |manifest| manifest.settings);
    for setting in given.filter(|it| !(can_size_heap && it.name() == HEAP_BYTES)) {
        let [wanted, default, built] =
            [&wanted, &defaults, &built].map(|all| &all[&setting.section][&setting.key]);
        let agrees = match (if built.is_null() { default } else { built }, wanted) {
            // `--source` adds to the list.
            (Value::Array(built), Value::Array(wanted)) if setting.key == "sources" => {
                built.starts_with(wanted)
            }
            (built, wanted) => built == wanted,
        };
        if !agrees {
            let found = match built {
                Value::Null => "does not record it".to_owned(),
                value => format!("was built with `{value}`"),
            };
            let folder = runtime.path().display();
            let cause =
                format!("applies when the runtime is built, and the one in {folder} {found}");
            let fix = "give it to `devicertl build-devicertl`, and link with that runtime".into();
            return Err(refusal(setting, cause, fix));
        }
    }
    Ok(())
}

/// The size that a link gives the heap, if the user has named one.
pub(crate) fn heap_of_link(plan: &Plan) -> Option<u64> {
    let is_given = |it: &Setting| it.name() == HEAP_BYTES && it.origin != Origin::Default;
    plan.entries().iter().any(is_given).then_some(plan.runtime.heap_bytes)
}

fn is_for_link(setting: &Setting) -> bool {
    setting.section == Stage::Link.name()
}

fn refusal(setting: &Setting, cause: String, fix: String) -> Error {
    setting.location.error(format!("`{}` {cause}", setting.name()), Some(fix)).into()
}
