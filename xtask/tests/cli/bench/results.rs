//! Reading what a bundle wrote. The stored file has made-up times.

use std::fs;

use snapbox::{cmd::OutputAssert, str};

use crate::support::{devicertl, root};

const RESULTS: &str = "xtask/tests/fixtures/report/results-1.txt";
const SIMULATED: &str = "xtask/tests/fixtures/report/bench-1.json";

/// Runs the command with an edited copy of the results as its last word.
fn with_copy(line: &str, edit: impl Fn(String) -> String) -> OutputAssert {
    let copy = tempfile::NamedTempFile::new().unwrap();
    fs::write(&copy, edit(fs::read_to_string(root().join(RESULTS)).unwrap())).unwrap();
    devicertl().args(line.split(' ')).arg(copy.path()).assert()
}

#[test]
fn results_give_ratios_alone_and_beside_simulated_ones_however_they_were_saved() {
    let alone = with_copy("bench --results", |text| text).success().stdout_eq(str![[r#"
Built at -O3 by clang 22.1.8. [..] gpu: a made-up one.
...
| dot    | sm_90 | stock    | 4096 |         40.0 |  1.6 |          0.50 |      1.25 |
...
| sm_90 | stock    |      2 |      0 |
...
| nothing_leaks | sm_90 | baseline | failed on the GPU: out of time |
...
| stock    | all  |      1 | 1.25 (1.25) |

"#]]);
    let windows = |text: String| format!("\u{feff}\r\n{}", text.replace('\n', "\t\r\n\r\n"));
    with_copy("bench --results", windows).stdout_eq(alone.get_output().stdout.clone());
    with_copy(&format!("bench --results {SIMULATED} --results"), |text| text)
        .success()
        .stdout_eq("...\n| stock [..]| 1.19 (1.19) |[..]| 1.25 (1.25) | 1.25 (1.25) |\n");
}

#[test]
fn a_printed_table_of_the_first_release_opens() {
    let table = "kernel\tarch\tvariant\tresult\tmicroseconds\tGB/s\ndot\tsm_90\tstock\tFAIL\n";
    with_copy(&format!("compare --threshold=failures=0 {RESULTS}"), |_| table.into()).code(3);
}

#[test]
fn time_counts_only_when_named_and_at_one_size() {
    let slower = |text: String| text.replace("40.0", "50.0");
    let compare = |threshold| format!("compare --threshold={threshold} {RESULTS}");
    with_copy(&compare("0"), slower).success();
    with_copy(&compare("microseconds=25%"), slower).success();
    with_copy(&compare("microseconds=24%"), slower).code(3);
    with_copy(&compare("microseconds=24%"), |text| text.replace("4096", "8192")).code(1);
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (old, new, message) in [
        ("# end", "", "it ends too early"),
        ("40.0", "NaN", "line 10 is not a row"),
        ("bare", "naked", "line 11 is not a row"),
        ("lock_polled", "nothing_leaks", "line 13 repeats a program"),
        ("results 1", "results 2", "version 2 of devicertl-results"),
    ] {
        let done = with_copy("bench --results", |text| text.replace(old, new));
        done.code(1).stderr_eq(format!("error: /[..]{message}[..]\n"));
    }
    let twice = devicertl().args(["bench", "--results", SIMULATED, "--results", SIMULATED]);
    twice.assert().code(1).stderr_eq("error: [..] is a second file with simulated figures[..]\n");
}
