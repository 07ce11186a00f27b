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
fn a_region_that_is_only_named_brings_no_warning() {
    let case = root().join("examples/cases/generic_small_thread_limit.c");
    let messages = stderr(&Project::new().cc("gfx942", &[]).arg(case).assert().success());
    assert!(!messages.contains("warning"), "{messages}");
}
