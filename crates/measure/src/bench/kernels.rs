//! The sources to measure: those that the tool carries, or a folder of the user's.

use std::path::{Path, PathBuf};

use driver::compiler::Language;
use fs_err as fs;
use include_dir::{Dir, include_dir};
use report::bench::Group;

use super::choice::Choice;
use crate::{Error, Result};

/// They include each other's headers, so they keep their folders' names.
static BUILT_IN: [(&str, Group, Dir); 3] = [
    ("kernels", Group::Kernel, include_dir!("$CARGO_MANIFEST_DIR/../../examples/kernels")),
    ("idioms", Group::Idiom, include_dir!("$CARGO_MANIFEST_DIR/../../examples/idioms")),
    ("cases", Group::Case, include_dir!("$CARGO_MANIFEST_DIR/../../examples/cases")),
];
/// A source that mentions this macro becomes its own twin when it is defined.
pub const TWIN_MACRO: &str = "BY_HAND";

pub struct Kernel {
    pub name: String,
    pub group: Group,
    pub source: PathBuf,
    /// The same work with `ompx_bare`.
    pub twin: Option<PathBuf>,
}

/// The chosen programs, by group and name.
pub fn find(choice: &Choice<'_>, scratch: &Path) -> Result<Vec<Kernel>> {
    let (names, mut kernels) = (choice.kernels, Vec::new());
    match choice.sources {
        Some(folder) => kernels = in_folder(&driver::absolute(folder)?, Group::Kernel)?,
        None => {
            for (name, group, files) in
                BUILT_IN.iter().filter(|it| it.1 != Group::Case || choice.has_cases)
            {
                let folder = scratch.join("sources").join(name);
                fs::create_dir_all(&folder).and_then(|()| files.extract(&folder))?;
                kernels.extend(in_folder(&folder, *group)?);
            }
        }
    }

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

fn in_folder(folder: &Path, group: Group) -> Result<Vec<Kernel>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder)? {
        let source = entry?.path();
        sources.extend(Language::of(&source).map(|language| (language != Language::C, source)));
    }
    // C comes first, and so keeps the plain name where two languages have it.
    sources.sort();
    let mut kernels = Vec::<Kernel>::new();
    for (_, source) in sources {
        let [stem, file] = [source.file_stem(), source.file_name()]
            .map(|name| name.unwrap_or_default().to_string_lossy().into_owned());
        let twins = [file.clone(), format!("{stem}.c")].map(|name| folder.join("bare").join(name));
        let is_own_twin = String::from_utf8_lossy(&fs::read(&source)?).contains(TWIN_MACRO);
        let twin = twins.into_iter().find(|twin| twin.is_file());
        let twin = twin.or(is_own_twin.then(|| source.clone()));
        let name = if kernels.iter().any(|kernel| kernel.name == stem) { file } else { stem };
        kernels.push(Kernel { name, group, source, twin });
    }
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    if kernels.is_empty() { Err(Error::NoKernels(folder.into())) } else { Ok(kernels) }
}
