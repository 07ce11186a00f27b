//! `docs/openmp-support.md`, the export list and the installed `omp.h` agree.

use std::{collections::BTreeSet, fs};

use driver::toolchain::Clang;
use regex_lite::Regex;
use snapbox::cmd::Command;

use crate::support::root;

/// The names, with `*` for any text, in the page's table columns that have this heading.
fn listed_under(heading: &str) -> Vec<Regex> {
    let page = fs::read_to_string(root().join("docs/openmp-support.md")).unwrap();
    let tables = page.split("\n\n").filter(|table| second_cell(table) == Some(heading));
    let cells = tables.flat_map(|table| table.lines().skip(2).filter_map(second_cell));
    let names = cells.flat_map(str::split_whitespace).map(|name| name.trim_matches('`'));
    names.map(|name| Regex::new(&format!("^{}$", name.replace('*', ".*"))).unwrap()).collect()
}

fn second_cell(row: &str) -> Option<&str> {
    row.strip_prefix('|')?.split('|').nth(1).map(str::trim)
}

fn captured(pattern: &str, text: &str) -> BTreeSet<String> {
    let names: BTreeSet<_> =
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect();
    assert!(names.len() > 50, "`{pattern}` found only {names:?}");
    names
}

fn exported_functions() -> BTreeSet<String> {
    let list = fs::read_to_string(root().join("devicertl/exports.txt")).unwrap();
    captured(r"(?m)^[AN]+ .*hidden .*@(\w+)\(", &list)
}

fn is_listed(name: &str, patterns: &[Regex]) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(name))
}

#[test]
fn the_page_lists_exactly_the_exports() {
    let (listed, exports) = (listed_under("Entry points"), exported_functions());
    let is_documented =
        |name: &str| is_listed(name, &listed) || is_listed(name.trim_end_matches('_'), &listed);
    let undocumented: Vec<_> = exports.iter().filter(|name| !is_documented(name)).collect();
    assert!(undocumented.is_empty(), "the page lacks {undocumented:?}");

    let is_stale = |pattern: &&Regex| !exports.iter().any(|name| pattern.is_match(name));
    let stale: Vec<_> = listed.iter().filter(is_stale).map(Regex::as_str).collect();
    assert!(stale.is_empty(), "the page lists {stale:?}, which nothing exports");
}

#[test]
fn every_routine_of_the_headers_is_exported_or_only_for_the_host() {
    let header = Command::new(Clang::find().unwrap().tool("clang").unwrap())
        .args(["-E", "-xc", "-include", "omp.h", "-include", "ompx.h", "/dev/null"])
        .assert()
        .success();
    let header = String::from_utf8_lossy(&header.get_output().stdout);
    let declared = captured(r"\b((?:llvm_)?omp[cx]?_\w+) *\([^;{}]*\) *;", &header);
    let (host_only, exports) = (listed_under("Host routines"), exported_functions());
    for routine in &declared {
        assert_ne!(exports.contains(routine), is_listed(routine, &host_only), "{routine}");
    }
}

#[test]
fn every_routine_has_a_fortran_spelling() {
    let bound_to_c = Regex::new("^omp_(.*alloc|free|.*uid.*)$").unwrap();
    let exports = exported_functions();
    let routines = exports.iter().filter(|name| name.starts_with("omp_") && !name.ends_with('_'));
    for routine in routines.filter(|name| !bound_to_c.is_match(name)) {
        assert!(exports.contains(&format!("{routine}_")), "{routine}");
    }
}
