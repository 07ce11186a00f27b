//! What the link stage does for AMDGPU's back end, where running the code cannot show it.

use regex_lite::Regex;

use super::{Project, fixture, stderr};
use crate::support::root;

#[test]
fn a_flag_is_stored_only_after_the_cache_is_written_back() {
    let code = Project::new().linked("gfx942", &fixture("publish.ll"), "s", &[]);
    for name in ["fence", "store", "update", "flush"] {
        let pattern = format!(r"(?s)\n{name}:.*?buffer_wbl2(.*?)global_(store|atomic)");
        let between = &Regex::new(&pattern).unwrap().captures(&code).unwrap()[1];
        assert!(between.contains("vmcnt(0)"), "`{name}` does not wait:{between}");
    }
}

#[test]
fn a_loaded_pointer_is_global_only_in_a_kernel_that_can_have_no_other() {
    let (project, source) = (Project::new(), fixture("loaded_pointers.ll"));
    let stores = |code: &str, kernel: &str| {
        // The store through the loaded pointer is the only one of a byte.
        let pattern = format!(r"(?s)\n{kernel}:.*?(flat|global)_store_(b8|byte) ");
        Regex::new(&pattern).unwrap().captures(code).unwrap()[1].to_owned()
    };
    for arch in ["gfx90a", "gfx1201"] {
        let code = project.linked(arch, &source, "s", &[]);
        for kernel in ["plain", "chain", "integer", "annotated"] {
            assert_eq!(stores(&code, kernel), "global", "{kernel} on {arch}");
        }
        for kernel in [
            "stack",
            "shared",
            "in_constant",
            "intrinsic",
            "calls",
            "indirect",
            "assembly",
            "callee",
        ] {
            assert_eq!(stores(&code, kernel), "flat", "{kernel} on {arch}");
        }
        let code = project.linked(arch, &source, "s", &["link.global-pointers=false"]);
        assert_eq!(stores(&code, "plain"), "flat", "{arch}");
    }
}

#[test]
fn a_region_that_is_only_named_brings_no_warning() {
    let case = root().join("examples/cases/generic_small_thread_limit.c");
    let messages = stderr(&Project::new().cc("gfx942", &[]).arg(case).assert().success());
    assert!(!messages.contains("warning"), "{messages}");
}
