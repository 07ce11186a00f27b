//! The rules of docs/architecture.md that a machine can check. Each has a sample that breaks it.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use cargo_metadata::{DependencyKind, MetadataCommand};

use crate::support::root;

/// Each crate, and the crates of the workspace that it may use.
const LAYERS: &[(&str, &[&str])] = &[
    ("xtask", &["measure", "driver", "report", "simulator", "pipeline-config", "targets", "llvm"]),
    ("measure", &["driver", "report", "simulator", "targets"]),
    ("driver", &["abi", "pipeline-config", "targets", "llvm"]),
    ("report", &["abi", "targets", "llvm"]),
    ("simulator", &["targets", "llvm"]),
    ("pipeline-config", &["targets"]),
    ("targets", &[]),
    ("llvm", &[]),
    ("abi", &[]),
    ("rewrite", &["abi", "llvm", "targets"]),
    ("devicertl", &["abi"]),
    ("stand-in", &[]),
];

/// Words of Rust code, and the only places where each may stand.
const CONFINED: &[(&str, &[&str])] = &[
    (
        "unsafe",
        &[
            "devicertl",
            "crates/llvm",
            "crates/simulator/stand-in",
            "crates/simulator/src/device/memory/arena.rs",
            "crates/simulator/src/device/printf.rs",
        ],
    ),
    ("target_arch", &["devicertl/src/arch"]),
    ("inkwell", &["crates/llvm"]),
];

/// Words that make a library talk to the terminal.
const PRINTING: &[&str] = &["print", "println", "eprint", "eprintln", "dbg"];

fn may_depend(user: &str, used: &str) -> bool {
    let layer = |name| LAYERS.iter().find(|(crate_name, _)| *crate_name == name);
    let (_, allowed) = layer(user).unwrap_or_else(|| panic!("give {user} a place in LAYERS"));
    allowed.contains(&used) || (layer(used).is_none() && user != "devicertl")
}

#[test]
fn dependencies_run_one_way() {
    let workspace = MetadataCommand::new().current_dir(root()).no_deps().exec().unwrap();
    assert_eq!(workspace.packages.len(), LAYERS.len());
    for package in &workspace.packages {
        for used in package.dependencies.iter().filter(|d| d.kind != DependencyKind::Development) {
            assert!(may_depend(&package.name, &used.name), "{} uses {}", package.name, used.name);
        }
    }
    assert!(!may_depend("llvm", "driver"));
    assert!(!may_depend("devicertl", "serde"));
}

/// The words of `code` that may not stand in the file at `path`.
fn misplaced_words(path: &Path, code: &str) -> BTreeSet<String> {
    let lines = code.lines().filter_map(|line| line.split("//").next());
    // Every second piece is the inside of a string.
    let pieces: Vec<_> = lines.flat_map(|line| line.split('"').step_by(2)).collect();
    let words = pieces.iter().flat_map(|p| p.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let confined = words.filter(|word| {
        let rule = CONFINED.iter().find(|(confined, _)| confined == word);
        rule.is_some_and(|(_, homes)| !homes.iter().any(|home| path.starts_with(home)))
    });
    // The stand-in runs in the user's process, and has no other way to say why it gives up.
    let may_print = ["xtask", "crates/simulator/stand-in"].iter().any(|it| path.starts_with(it));
    let is_library = !may_print && path.iter().any(|part| part == "src");
    let prints = |word: &&str| pieces.iter().any(|piece| piece.contains(&format!("{word}!(")));
    let printing = PRINTING.iter().copied().filter(|word| is_library && prints(word));
    confined.chain(printing).map(str::to_owned).collect()
}

#[test]
fn words_stay_in_their_places() {
    for path in files("rs") {
        let words = misplaced_words(&path, &fs::read_to_string(root().join(&path)).unwrap());
        assert!(words.is_empty(), "{} may not use {words:?}", path.display());
    }
    let sample = "#[cfg(target_arch = \"amdgpu\")] fn f() { unsafe { dbg!(1) } } // inkwell";
    let found = |path| Vec::from_iter(misplaced_words(Path::new(path), sample));
    assert_eq!(found("crates/report/src/lib.rs"), ["dbg", "target_arch", "unsafe"]);
    assert_eq!(found("devicertl/src/arch/mod.rs"), ["dbg"]);
}

/// The lines of a page that are not in a block of code.
fn prose(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("```").step_by(2).flat_map(str::lines)
}

/// The links of the page at `path`, whose text is `markdown`, that lead nowhere.
fn broken_links<'a>(path: &Path, markdown: &'a str) -> Vec<&'a str> {
    let starts = prose(markdown).flat_map(|line| line.split("](").skip(1));
    let links = starts.filter_map(|rest| rest.split([')', ' ']).next());
    let target = |file| root().join(path).with_file_name(file);
    let resolves = |link: &'a str| match link.split_once('#') {
        None => target(link).exists(),
        Some(("", anchor)) => has_heading(markdown, anchor),
        Some((file, anchor)) => {
            fs::read_to_string(target(file)).is_ok_and(|page| has_heading(&page, anchor))
        }
    };
    links.filter(|link| !link.contains("://") && !resolves(link)).collect()
}

/// Whether GitHub gives the name `anchor` to one of the page's headings.
fn has_heading(markdown: &str, anchor: &str) -> bool {
    prose(markdown).filter(|line| line.starts_with('#')).any(|heading| {
        let title = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        title.trim().to_lowercase().replace(' ', "-") == anchor
    })
}

#[test]
fn links_in_the_docs_resolve() {
    for path in files("md") {
        let page = fs::read_to_string(root().join(&path)).unwrap();
        let broken = broken_links(&path, &page);
        assert!(broken.is_empty(), "{} links to {broken:?}", path.display());
    }
    let sample = "# A `b`\n[1](#a-b) [2](#b) [3](../LICENSE) ![4](LICENSE) [5](../README.md#none)";
    assert_eq!(
        broken_links(Path::new("xtask/x.md"), sample),
        ["#b", "LICENSE", "../README.md#none"]
    );
}

/// The project's files with this extension, from the root.
fn files(extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root()).into_iter().filter_entry(|entry| {
        entry.depth() != 1 || !["target", ".git"].iter().any(|name| entry.file_name() == *name)
    });
    let files: Vec<_> = entries
        .map(|entry| entry.unwrap().path().strip_prefix(root()).unwrap().to_owned())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    assert!(!files.is_empty());
    files
}
