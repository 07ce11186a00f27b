//! The file tests of the link stage's rewrites, from `crates/rewrite/tests/REWRITE/`.
//!
//! ```text
//! cargo test --test rewrites -- lock-turns               those of one rewrite
//! cargo test --test rewrites -- --nocapture lock-turns   with the IR that is checked
//! SNAPSHOTS=overwrite cargo test --test rewrites manual  writes docs/rewrites.md again
//! ```

mod file_test;
mod manual;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use file_test::FileTest;

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let mut trials = vec![Trial::test("manual_follows_the_list", manual::check)];
    assert!(rewrite::ALL.is_sorted_by_key(|rewrite| rewrite.phase));
    for rewrite in rewrite::ALL {
        let tests = FileTest::all_of(rewrite);
        let kinds = [true, false].map(|fires| tests.iter().any(|test| test.fires() == fires));
        trials.push(Trial::test(format!("{}::has_both_kinds_of_test", rewrite.name), move || {
            let complaint = "it needs a test in which it fires, and one in which it must not";
            if kinds == [true; 2] { Ok(()) } else { Err(complaint.into()) }
        }));
        for test in tests {
            trials.push(Trial::test(test.to_string(), move || test.run(arguments.nocapture)));
        }
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}
