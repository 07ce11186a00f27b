//! The rules of docs/architecture.md that a machine can check. Each has a sample that breaks it.

mod imports;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use cargo_metadata::{DependencyKind, MetadataCommand};

use self::imports::{Imports, Module};
use crate::support::root;

/// Each crate, and the crates of the workspace that it may use.
const LAYERS: &[(&str, &[&str])] = &[
    (
        "xtask",
        &[
            "difftest",
            "measure",
            "driver",
            "report",
            "simulator",
            "pipeline-config",
            "targets",
            "llvm",
        ],
    ),
    ("measure", &["driver", "report", "simulator", "targets"]),
    ("difftest", &["driver", "simulator", "targets", "llvm"]),
    ("driver", &["pipeline-config", "rewrite", "targets", "llvm", "abi"]),
    ("report", &["statistics", "targets", "llvm", "abi"]),
    ("simulator", &["statistics", "targets", "llvm", "abi"]),
    ("statistics", &[]),
    ("pipeline-config", &["rewrite", "targets"]),
    ("rewrite", &["targets", "llvm", "abi"]),
    ("targets", &[]),
    ("llvm", &[]),
    ("devicertl", &["abi"]),
    ("abi", &[]),
    ("stand-in", &[]),
];

/// The crates that are compiled for GPUs, and so can use no other.
const ON_DEVICE: [&str; 2] = ["devicertl", "abi"];

/// Modules at the bottom of a crate, and the only modules beside them that they may use.
const FOUNDATIONS: &[(&str, &str, &[&str])] = &[
    ("devicertl", "arch", &[]),
    (
        "crates/simulator",
        "device",
        &["arithmetic", "error", "fault", "lanes", "names", "options", "protocol"],
    ),
    ("crates/rewrite", "analysis", &[]),
];

/// Text of a library's or the tool's source, strings included, and the only places that may have it.
const OWNERS: &[(&str, &[&str])] = &[
    ("\"-fopenmp\"", &["crates/driver/src/compiler"]),
    ("\"--offload-arch", &["crates/driver/src/compiler"]),
    ("\"__kmpc_", &["crates/abi", "crates/rewrite", "crates/report/src/names.rs", "devicertl"]),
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
    allowed.contains(&used) || (layer(used).is_none() && !ON_DEVICE.contains(&user))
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

/// The modules of the crate in `folder`.
fn imports_of(folder: &Path) -> Imports {
    let sources = files("rs").into_iter().filter_map(|path| {
        let inner = path.strip_prefix(folder.join("src")).ok()?.with_extension("");
        let parts = inner.iter().map(|part| part.to_string_lossy().into_owned());
        let module: Module =
            parts.filter(|it| !["lib", "main", "mod"].contains(&it.as_str())).collect();
        let is_tests = module.last().is_some_and(|name| name == "tests");
        (!is_tests).then(|| (module, fs::read_to_string(root().join(&path)).unwrap()))
    });
    Imports::read(sources)
}

#[test]
fn modules_form_layers() {
    let workspace = MetadataCommand::new().current_dir(root()).no_deps().exec().unwrap();
    let folders = workspace.packages.iter().map(|it| it.manifest_path.parent().unwrap());
    let folders = folders.map(|folder| folder.as_std_path().strip_prefix(root()).unwrap());
    let circles = Vec::from_iter(folders.flat_map(|folder| imports_of(folder).circles()));
    assert!(circles.is_empty(), "these modules use each other: {circles:?}");
    for (folder, bottom, allowed) in FOUNDATIONS {
        let edges = imports_of(Path::new(folder)).between_siblings();
        assert!(edges.iter().any(|(_, used)| used == bottom), "nothing uses {bottom}");
        for (_, used) in edges.iter().filter(|(user, _)| user == bottom) {
            assert!(allowed.contains(&used.as_str()), "{folder}'s {bottom} may not use {used}");
        }
    }
    let sample = [
        ("", "pub use a::inner::Thing;"),
        ("a", "use crate::{b::{self, f}, c};"),
        ("a inner", ""),
        ("b", "fn f() { g(super::Thing::new()) }"),
        ("c", "\n#[cfg(test)]\nmod tests { use crate::a; }"),
    ];
    let module = |name: &str| name.split_whitespace().map(String::from).collect();
    let sample = Imports::read(sample.map(|(name, code)| (module(name), code.to_owned())));
    assert_eq!(sample.circles(), [BTreeSet::from(["a", "b"].map(String::from))]);
}

/// The texts in `code` that belong to another place than `path`.
fn borrowed_texts(path: &Path, code: &str) -> Vec<&'static str> {
    let is_foreign = |homes: &[&str]| !homes.iter().any(|home| path.starts_with(home));
    let found = OWNERS.iter().filter(|(text, homes)| is_foreign(homes) && code.contains(text));
    found.map(|(text, _)| *text).collect()
}

#[test]
fn each_thing_has_one_owner() {
    for path in files("rs").into_iter().filter(|path| path.iter().any(|part| part == "src")) {
        let texts = borrowed_texts(&path, &fs::read_to_string(root().join(&path)).unwrap());
        assert!(texts.is_empty(), "{} may not have {texts:?}", path.display());
    }
    let sample = r#"run("-fopenmp", "__kmpc_flush")"#;
    assert_eq!(borrowed_texts(Path::new("crates/llvm/src/lib.rs"), sample).len(), 2);
    assert_eq!(borrowed_texts(Path::new("crates/rewrite/src/lib.rs"), sample), ["\"-fopenmp\""]);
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
