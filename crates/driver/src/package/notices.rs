//! The licences of what the tool's archive holds besides this project: the crates that are linked
//! into the tool, Rust's standard library, and LLVM.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Path, PathBuf},
};

use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package, TargetKind};
use fs_err as fs;
use walkdir::{DirEntry, WalkDir};

use crate::{PackageError, Result, files, toolchain::Rust};

/// In the archive.
const FOLDER: &str = "share/doc/devicertl";
const NOTICES: &str = "THIRD-PARTY-NOTICES.txt";
/// Rust's own list of who holds the rights to each part of its standard library.
const RUST_NOTICES: &str = "COPYRIGHT-library.html";
/// How the names of licence files start, in lower case.
const LICENCE_NAMES: [&str; 6] =
    ["license", "licence", "copying", "copyright", "notice", "unlicense"];

/// Writes the notices for `tool` in `prefix`.
pub(super) fn write(tool: &Path, prefix: &Path) -> Result<()> {
    let own_prefix = tool.ancestors().nth(2).unwrap_or(tool).join(FOLDER);
    let texts = match own_prefix.join(NOTICES).is_file() {
        // A tool from a release archive has no sources to gather them from.
        true => [fs::read(own_prefix.join(NOTICES))?, fs::read(own_prefix.join(RUST_NOTICES))?],
        false => {
            let rust = Rust::find()?;
            let documents = rust.sysroot.join("share/doc/rust");
            [gather(&rust, &documents.join("licenses"))?, fs::read(documents.join(RUST_NOTICES))?]
        }
    };
    let mut named = [NOTICES, RUST_NOTICES].into_iter().zip(texts);
    named.try_for_each(|(name, text)| files::write(&prefix.join(FOLDER).join(name), &text))
}

/// `standard` is a folder of licence texts that are named as in SPDX.
fn gather(rust: &Rust, standard: &Path) -> Result<Vec<u8>> {
    let standard_texts = |expression: &str| {
        let names = expression.split([' ', '/', '(', ')']);
        let paths = names.map(|name| standard.join(format!("{name}.txt")));
        Vec::from_iter(paths.filter(|path| path.is_file()))
    };
    let mut notices = b"Third-party software in this archive, with its licences.\n".to_vec();
    let mut add = |name: String, licence: &str, holders: &str, mut texts: Vec<PathBuf>| {
        if texts.is_empty() {
            texts = standard_texts(licence);
        }
        if texts.is_empty() {
            return Err(PackageError::NoLicence(name).into());
        }
        let rule = "=".repeat(79);
        notices
            .extend(format!("\n{rule}\n{name}\nLicence: {licence}\n{holders}\n{rule}\n").bytes());
        for path in texts {
            let file = path.file_name().unwrap_or_default().display();
            notices.extend(format!("\n--- {file} ---\n\n").bytes().chain(fs::read(&path)?));
        }
        Result::<()>::Ok(())
    };

    let llvm = format!("LLVM {}", llvm::version());
    // Code from before LLVM's change of licence is under the second.
    add(llvm, "Apache-2.0 WITH LLVM-exception AND NCSA", "By: the LLVM Project", Vec::new())?;
    let holders = format!("By: the Rust Project Developers, and those in {RUST_NOTICES}");
    add(
        format!("Rust standard library {}", rust.version),
        "MIT OR Apache-2.0",
        &holders,
        Vec::new(),
    )?;
    let workspace = workspace(rust)?;
    for package in linked_crates(&workspace) {
        let holders = match package.authors.join(", ") {
            nobody if nobody.is_empty() => format!("By: the authors of {}", package.name),
            authors => format!("By: {authors}"),
        };
        let licence = package.license.as_deref().unwrap_or("as below");
        add(
            format!("{} {}", package.name, package.version),
            licence,
            &holders,
            own_texts(package)?,
        )?;
    }
    Ok(notices)
}

/// The workspace that the tool was built from, which need not be the one that it runs in.
fn workspace(rust: &Rust) -> Result<Metadata> {
    let manifest = Path::new(env!("CARGO_MANIFEST_PATH"));
    if !manifest.is_file() {
        return Err(PackageError::NoWorkspace(manifest.into()).into());
    }
    let options = ["--locked", "--filter-platform", "host-tuple"].map(String::from);
    let mut command = MetadataCommand::new();
    command.cargo_path(rust.tool("cargo")).env("RUSTC", rust.tool("rustc"));
    Ok(command.manifest_path(manifest).other_options(options).exec()?)
}

/// What the workspace's crates depend on, in order of name. Build scripts and macros only run at
/// compile time.
fn linked_crates(workspace: &Metadata) -> Vec<&Package> {
    let nodes = workspace.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let nodes: BTreeMap<_, _> = nodes.map(|node| (&node.id, node)).collect();
    let (mut linked, mut waiting) = (BTreeSet::new(), Vec::from_iter(&workspace.workspace_members));
    while let Some(id) = waiting.pop() {
        let is_macro = workspace[id].targets.iter().any(|it| it.is_kind(TargetKind::ProcMacro));
        if !is_macro && linked.insert(id) {
            let used = nodes.get(id).into_iter().flat_map(|node| &node.deps);
            let normal =
                used.filter(|it| it.dep_kinds.iter().any(|it| it.kind == DependencyKind::Normal));
            waiting.extend(normal.map(|it| &it.pkg));
        }
    }
    let foreign = linked.into_iter().filter(|id| !workspace.workspace_members.contains(id));
    let mut packages = Vec::from_iter(foreign.map(|id| &workspace[id]));
    packages.sort_by_key(|package| (&package.name, &package.version));
    packages
}

/// The licence files that come with a crate.
fn own_texts(package: &Package) -> Result<Vec<PathBuf>> {
    let mut texts = BTreeSet::from_iter(package.license_file().map(PathBuf::from));
    let is_about_licences = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        entry.depth() > 1 || LICENCE_NAMES.iter().any(|start| name.starts_with(start))
    };
    // Some have a folder of them.
    let entries = WalkDir::new(package.manifest_path.with_file_name("")).min_depth(1).into_iter();
    for entry in entries.filter_entry(is_about_licences) {
        texts.extend(Some(entry.map_err(io::Error::from)?.into_path()).filter(|it| it.is_file()));
    }
    Ok(Vec::from_iter(texts))
}
