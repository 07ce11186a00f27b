//! The cases in a bundle: each is a folder with the program and what `run.sh` is to expect of it.

use driver::Observer;
use fs_err as fs;
use report::bench::Variant;

use super::programs::{Builder, Program, SMALL, only_commands};
use crate::{Error, Result, case::Case};

/// Builds `cases/ARCH/VARIANT/NAME`, unless the case is not meant to run in that variant.
pub fn add(builder: &Builder, program: &Program) -> Result<()> {
    let case = Case::parse(program.source, &fs::read_to_string(program.source)?)?;
    let way = if program.variant == Variant::Cc { Variant::Cc } else { Variant::Stock };
    if case.must_be_refused
        || case.needs_cc && way != Variant::Cc
        || case.is_skipped(&format!("{}-O3-{way}", program.arch))
    {
        return Ok(());
    }
    let workshop = builder.place("workshops", program)?;
    fs::create_dir(&workshop)?;
    let compiler_for = |language| builder.compiler_for_case(program, language, &case.settings);
    let observer = Observer(&only_commands(builder.observer));
    match case.build(compiler_for, &["-O3", SMALL], &workshop.join("program"), observer) {
        Ok(()) => {}
        // Another runtime need not have all that the cases call, or link them in time.
        Err(_) if program.variant == Variant::Baseline || !case.refusal.is_empty() => return Ok(()),
        Err(cause) => return Err(Error::Link(cause)),
    }

    let folder = builder.place("cases", program)?;
    fs::create_dir(&folder)?;
    for entry in fs::read_dir(&workshop)? {
        let entry = entry?;
        if entry.path().extension().is_none_or(|extension| extension == "so") {
            fs::rename(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    let may_trap = case.may_trap.iter().filter(|(family, _)| *family == program.arch.family);
    let may_trap = may_trap.filter(|_| way == Variant::Stock).map(|(_, text)| ("may-trap", text));
    let traps = case.traps.iter().map(|text| ("traps", text));
    let lines = traps.chain(may_trap).chain(case.prints.iter().map(|text| ("prints", text)));
    let lines = lines.map(|(key, text)| format!("{key} {text}\n"));
    Ok(fs::write(folder.join("expected"), String::from_iter(lines))?)
}
