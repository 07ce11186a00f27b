//! The GPUs of this machine, as clang's `offload-arch` finds them through the vendors' drivers, and
//! those that a program was built for.

use std::{collections::BTreeSet, fs::File, path::Path};

use abi::offload::{SECTION, containers};
use object::{Object, ObjectSection, ReadCache};
use targets::{Arch, TargetId};
use xshell::{Shell, cmd};

use crate::{Observer, ToolchainError, process, toolchain::Clang};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
    #[error("cannot ask for this machine's GPUs: {0}")]
    Shell(#[from] xshell::Error),
    #[error(transparent)]
    Unknown(#[from] targets::UnknownName),
    #[error("this machine has no GPU with a driver; name an architecture, such as gfx90a or sm_90")]
    NoGpu,
    #[error("this machine has several kinds of GPU; name one of {}", .0.join(", "))]
    Several(Vec<&'static str>),
}

/// The architecture of each GPU, without repeats.
pub fn installed(clang: &Clang) -> Result<Vec<Arch>, Error> {
    let (shell, tool) = (Shell::new()?, clang.tool("offload-arch")?);
    // It fails when one vendor's driver is missing, and still lists the other's GPUs.
    let listing = cmd!(shell, "{tool}").ignore_status().ignore_stderr().read()?;
    let names = listing.split_whitespace().filter_map(|id| id.split(':').next());
    let mut found = names.map(Arch::parse).collect::<Result<Vec<_>, _>>()?;
    found.sort();
    found.dedup();
    Ok(found)
}

/// The value of an `--arch` option: a name, or `native` for this machine's GPU.
pub fn parse_arch(name: &str) -> Result<Arch, Error> {
    if !name.trim().eq_ignore_ascii_case("native") {
        return Ok(Arch::parse(name)?);
    }
    match installed(&Clang::find()?)?[..] {
        [] => Err(Error::NoGpu),
        [arch] => Ok(arch),
        ref several => Err(Error::Several(several.iter().map(|arch| arch.name).collect())),
    }
}

/// The same, with any modes: `gfx90a:xnack+`.
pub fn parse_target(text: &str) -> Result<TargetId, Error> {
    Ok(if text.contains(':') { TargetId::parse(text)? } else { parse_arch(text)?.into() })
}

/// What a program and its shared libraries have device code for. A script has none.
pub fn of_program(program: &Path, observer: Observer<'_>) -> BTreeSet<TargetId> {
    let Some(mut found) = of_file(program) else { return BTreeSet::new() };
    // `ldd` fails for a static program.
    let libraries = process::libraries(program, observer).unwrap_or_default().into_values();
    found.extend(libraries.filter_map(|library| of_file(&library?)).flatten());
    found
}

fn of_file(path: &Path) -> Option<BTreeSet<TargetId>> {
    let data = ReadCache::new(File::open(path).ok()?);
    let file = object::File::parse(&data).ok()?;
    let section = file.section_by_name(SECTION).and_then(|section| section.data().ok());
    let names =
        containers(section.unwrap_or_default()).filter_map(|it| it.ok()?.string("arch").ok()?);
    Some(names.filter_map(|name| str::from_utf8(name).ok()?.parse().ok()).collect())
}
