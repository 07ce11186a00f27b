//! Whether a runtime folder is what this tool would build now.

use crate::{Observer, RuntimeDir, files, manifest::Manifest, sources::Sources};

impl RuntimeDir {
    /// For the default folder, which users forget. One that they name may be old on purpose.
    pub fn mention_if_stale(&self, observer: Observer<'_>) {
        if let Some(cause) = Manifest::read(self).ok().and_then(|it| staleness(&it)) {
            observer.warn(format!(
                "the runtime in {} {cause}; run `devicertl build-devicertl`, or name it with \
                 --runtime to use it as it is",
                self.path().display()
            ));
        }
    }
}

fn staleness(manifest: &Manifest) -> Option<String> {
    let version = manifest.tools.get("devicertl")?;
    if version != env!("CARGO_PKG_VERSION") {
        return Some(format!("was built by devicertl {}", version.escape_debug()));
    }
    // The hash also covers a user's own sources, and the manifest does not say where those are.
    let settings = &manifest.settings["runtime"];
    if settings["builtin"] != true || !settings["sources"].as_array()?.is_empty() {
        return None;
    }
    let current = files::sha256_of(&(Sources::find().ok()?, [""; 0]));
    let is_stale = manifest.targets.values().any(|target| target.sources != current);
    is_stale.then(|| "was built from other sources than today's".to_owned())
}
