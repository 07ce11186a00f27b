//! LLVM still has each fault of docs/llvm-workarounds.md, and the code marks each workaround.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use driver::toolchain::Clang;
use regex_lite::Regex;
use snapbox::cmd::Command;

use crate::support::root;

const FIXTURES: &str = "xtask/tests/fixtures/workarounds";

/// The files that hold each workaround, by its name.
type Places = BTreeMap<String, BTreeSet<String>>;

fn fixtures() -> Vec<PathBuf> {
    fs::read_dir(root().join(FIXTURES)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Runs the fixture's command on `ir`. Returns whether the tool succeeded, and FileCheck's
/// complaint if the output is not the faulty one.
fn run(fixture: &Path, ir: &str) -> (bool, Option<String>) {
    let tool = |name| Command::new(Clang::find().unwrap().tool(name).unwrap());
    let line = ir.lines().find_map(|line| line.strip_prefix("; RUN: ")).expect("a RUN line");
    let words: Vec<_> = line.split_whitespace().collect();
    let output = tool(words[0]).args(&words[1..]).stdin(ir).output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    let check = tool("FileCheck").arg(fixture).stdin(said).output().unwrap();
    let complaint = String::from_utf8_lossy(&check.stderr).into_owned();
    (output.status.success(), (!check.status.success()).then_some(complaint))
}

#[test]
fn llvm_still_has_each_fault() {
    for fixture in fixtures() {
        let (name, ir) = (fixture.display(), fs::read_to_string(&fixture).unwrap());
        if let (_, Some(complaint)) = run(&fixture, &ir) {
            panic!("{name}: if LLVM is cured, remove the workaround\n{complaint}");
        }
        if ir.contains("; WITH: ") {
            let (is_valid, complaint) = run(&fixture, &ir.replace("; WITH: ", ""));
            assert!(is_valid && complaint.is_some(), "{name}: the workaround does not cure it");
        }
    }
}

fn listed() -> Places {
    let page = fs::read_to_string(root().join("docs/llvm-workarounds.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `([a-z-]+)` \| \d+ \|.*\| (.*) \|$").unwrap();
    let files = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect();
    row.captures_iter(&page).map(|row| (row[1].into(), files(&row[2]))).collect()
}

fn marked() -> Places {
    let marker = Regex::new(r"Workaround\(([a-z-]+)\):").unwrap();
    let mut places = Places::new();
    let entries = walkdir::WalkDir::new(root()).into_iter().filter_entry(|entry| {
        entry.depth() != 1 || !["target", ".git"].iter().any(|name| entry.file_name() == *name)
    });
    for path in entries.map(|entry| entry.unwrap().into_path()) {
        if path.extension().is_some_and(|it| ["rs", "ll", "toml"].iter().any(|kind| it == *kind)) {
            let file = path.strip_prefix(root()).unwrap().display().to_string();
            for found in marker.captures_iter(&fs::read_to_string(&path).unwrap()) {
                places.entry(found[1].into()).or_default().insert(file.clone());
            }
        }
    }
    places
}

#[test]
fn the_list_the_tests_and_the_code_agree() {
    let listed = listed();
    assert!(!listed.is_empty());
    assert_eq!(listed, marked(), "the list, and the comments in the code");
    let name = |path: PathBuf| path.file_stem().unwrap().display().to_string();
    let tested: BTreeSet<_> = fixtures().into_iter().map(name).collect();
    assert_eq!(BTreeSet::from_iter(listed.into_keys()), tested, "the list, and {FIXTURES}");
}
