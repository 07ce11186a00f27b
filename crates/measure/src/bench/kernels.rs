//! The sources to measure: those that the tool carries, or a folder of the user's.

use std::path::{Path, PathBuf};

use fs_err as fs;
use include_dir::{Dir, include_dir};

use crate::{Error, Result};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../examples/kernels");

pub struct Kernel {
    pub name: String,
    pub source: PathBuf,
    /// The same work with `ompx_bare`.
    pub twin: Option<PathBuf>,
}

/// The kernels called `names`, or all, in order of name.
pub fn find(folder: Option<&Path>, names: &[String], scratch: &Path) -> Result<Vec<Kernel>> {
    let folder = match folder {
        Some(folder) => driver::absolute(folder)?,
        None => {
            let folder = scratch.join("kernels");
            fs::create_dir(&folder).and_then(|()| BUILT_IN.extract(&folder))?;
            folder
        }
    };
    let mut kernels = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".c") {
            let twin =
                Some(folder.join("bare").join(entry.file_name())).filter(|twin| twin.is_file());
            kernels.push(Kernel { name: name.to_owned(), source: entry.path(), twin });
        }
    }
    if kernels.is_empty() {
        return Err(Error::NoKernels(folder));
    }
    kernels.sort_by(|a, b| a.name.cmp(&b.name));

    let known = || kernels.iter().map(|kernel| kernel.name.as_str());
    let is_called = |kernel: &str, name: &String| kernel.eq_ignore_ascii_case(name.trim());
    if let Some(name) = names.iter().find(|name| !known().any(|kernel| is_called(kernel, name))) {
        let help = match targets::nearest(name, known()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("there are {}", Vec::from_iter(known()).join(", ")),
        };
        return Err(Error::UnknownKernel { name: name.clone(), help });
    }
    kernels.retain(|kernel| {
        names.is_empty() || names.iter().any(|name| is_called(&kernel.name, name))
    });
    Ok(kernels)
}
