//! What release 0.1.0 offered is still there: its commands, its flags and its exports.

use std::{fs, path::PathBuf};

use driver::{
    RuntimeDir,
    exports::{ExportList, Role},
    verify::{self, Fault},
};
use pipeline_config::{Plan, Source};
use targets::Family;

use crate::support::{devicertl, root, runtime};

fn fixture(name: &str) -> PathBuf {
    root().join("xtask/tests/fixtures/released").join(name)
}

/// The words before `--help` are parsed first, so it does not hide a mistake in them.
fn is_accepted(line: &str) -> bool {
    devicertl().args(line.split(' ')).arg("--help").output().unwrap().status.success()
}

#[test]
fn every_command_and_flag_is_still_accepted() {
    let list = fs::read_to_string(fixture("commands.txt")).unwrap();
    let lines = list.lines().filter(|line| !line.starts_with('#'));
    assert_eq!(Vec::from_iter(lines.filter(|line| !is_accepted(line))), [""; 0]);
    for line in ["lnk", "link --emits ir", "link --emit elf", "run --stats=1", "run --seed"] {
        assert!(!is_accepted(line), "{line}");
    }
}

/// What a program that was compiled against the list `text` would miss in today's runtime.
fn broken_promises(text: &str, family: Family) -> Vec<String> {
    let list = ExportList::parse(&Source::new("the release", text), family).unwrap();
    let context = llvm::Context::new();
    let module = context.read(&RuntimeDir::new(runtime()).bitcode(family)).unwrap();
    let is_export = |name: &String| list.0[name].role == Role::Export;
    let faults =
        verify::runtime(&context, &module, family, &list, &Plan::default()).unwrap().into_iter();
    let names = faults.filter_map(|fault| match fault {
        Fault::Missing { name, .. } | Fault::Signature { name, .. } => Some(name),
        _ => None,
    });
    names.filter(is_export).collect()
}

#[test]
fn every_export_is_still_defined_with_its_signature() {
    let list = fs::read_to_string(fixture("exports.txt")).unwrap();
    for family in Family::ALL {
        assert_eq!(broken_promises(&list, family), [""; 0], "{family}");
    }
    let other = "A hidden i64 @omp_get_thread_num()\nA hidden void @omp_gone()";
    assert_eq!(broken_promises(other, Family::Amdgpu), ["omp_get_thread_num", "omp_gone"]);
}
