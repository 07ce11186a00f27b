//! Turns a path into figures, with the tools that the `report` crate leaves to its caller.

use std::path::Path;

use driver::{Observer, RuntimeDir, inspect};
use fs_err as fs;
use report::{Document, Report, RuntimeModule};
use targets::Family;

use crate::{Error, Result};

/// Measures a program, device image or runtime folder, or reads stored JSON.
pub fn load(path: &Path, observer: Observer<'_>) -> Result<Document> {
    let disassemble = |family, image: &[u8]| {
        inspect::disassemble(family, image, observer).map_err(|error| error.to_string())
    };
    let document = match path.is_dir() {
        true => Document::Report(runtime(path, observer)?),
        false => report::load(path, &disassemble)?,
    };
    if let Document::Report(report) = &document {
        report.notes.iter().for_each(|note| observer.warn(format!("{}: {note}", path.display())));
    }
    Ok(document)
}

fn runtime(path: &Path, observer: Observer<'_>) -> Result<Report> {
    let folder = RuntimeDir::new(path);
    let mut report = Report::named_after(folder.path());
    for family in Family::ALL.into_iter().filter(|&family| folder.family_folder(family).is_dir()) {
        let bitcode = folder.bitcode(family);
        let bytes = fs::metadata(&bitcode)?.len();
        let inventory = inspect::inventory(family, bitcode, observer)?;
        report.runtimes.push(RuntimeModule::new(family, bytes, inventory));
    }
    if report.runtimes.is_empty() { Err(Error::NoRuntime(path.into())) } else { Ok(report) }
}
