//! Turns a path into figures, with the tools that the `report` crate leaves to its caller.

use std::path::Path;

use anyhow::{Result, ensure};
use driver::{Observer, RuntimeDir, inspect};
use fs_err as fs;
use report::{Document, Report, RuntimeModule};
use targets::Family;

use crate::ui::Ui;

/// Measures a program, device image or runtime folder, or reads stored JSON.
pub fn load(path: &Path, ui: &Ui) -> Result<Document> {
    let observer = Observer(&|event| ui.observe(event));
    let disassemble = |family, image: &[u8]| {
        inspect::disassemble(family, image, observer).map_err(|error| error.to_string())
    };
    let document = match path.is_dir() {
        true => Document::Report(runtime(path, observer)?),
        false => report::load(path, &disassemble)?,
    };
    if let Document::Report(report) = &document {
        report.notes.iter().for_each(|note| ui.warn(format_args!("{}: {note}", path.display())));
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
    ensure!(
        !report.runtimes.is_empty(),
        "{} is a folder with no runtime in it; give the output folder of `build-devicertl`",
        path.display()
    );
    Ok(report)
}
