//! What a report says first, and what it must not say.

use snapbox::str;

use super::{fixture, report_of, stdout, tool};
use crate::support::{devicertl, runtime};

#[test]
fn serial_kernels_of_stock_clang_come_first_with_their_reason() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("serial");
    let clang = tool("clang").args(["-O2", "-fopenmp", "--offload-arch=gfx90a,gfx1100,sm_90"]);
    let clang = clang.arg("--config").arg(runtime().join("clang.cfg")).arg(fixture("serial.c"));
    clang.arg("-o").arg(&program).assert().success();
    for image in report_of(devicertl().arg("report").arg(&program)).images {
        let serial = image.kernels.iter().filter(|kernel| kernel.serial.is_some());
        let serial = Vec::from_iter(serial.map(|kernel| &kernel.function["serial_".len()..]));
        assert_eq!(serial, ["call", "distribute", "limit", "sum", "target"], "{image:?}");
    }
    let text = stdout(devicertl().arg("report").arg(&program));
    let rows = text.lines().filter(|line| line.starts_with("| ")).skip(1);
    let modes = Vec::from_iter(rows.map(|row| row.split('|').nth(3).unwrap().trim()));
    assert_eq!(modes.len(), 3 * 11, "{text}");
    assert_eq!((&modes[..15], &modes[15..21]), (&["serial"; 15][..], &["generic"; 6][..]));
    assert!(text.contains(": it has no parallel region\n"), "{text}");
    assert!(text.contains("serial_limit:39: its teams are limited to one thread\n"), "{text}");
}

#[test]
fn under_cc_the_reason_is_what_kept_threads_from_becoming_teams() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("serial");
    let cc = devicertl().args(["cc", "--runtime"]).arg(runtime());
    let cc = cc.args(["--", "-O2", "--offload-arch=gfx90a", "-o"]).arg(&program);
    cc.arg(fixture("serial.c")).assert().success();
    for format in ["--format=text", "--format=html"] {
        let text = stdout(devicertl().args(["report", format]).arg(&program));
        for why in
            ["serial_distribute:10: it calls `omp_get_team_num`", "serial_call:15: the loop has"]
        {
            assert!(text.contains(why), "{text}");
        }
    }
}

#[test]
fn details_come_on_request() {
    let report = || devicertl().arg("report").arg(fixture("report-1.json"));
    let short = stdout(report());
    assert!(short.contains("| relax:12") && !short.contains("Remarks"), "{short}");
    for name in ["fill", "FILL:30"] {
        let one = stdout(report().args(["--kernel", name]));
        assert!(one.contains("Remarks on fill:30") && !one.contains("relax"), "{one}");
    }
    report().args(["--kernel", "relux"]).assert().code(1).stderr_eq(str![[r#"
error: [..]report-1.json: it has no kernel `relux`; did you mean "relax"?

"#]]);
}

#[test]
fn cc_gives_no_stale_advice_and_no_warning_of_integers_that_the_source_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let cc = devicertl().args(["cc", "--runtime"]).arg(runtime());
    let cc = cc.args(["--", "-O2", "--offload-arch=gfx90a", "-o"]).arg(&program);
    cc.arg(fixture("already_spmd.c")).assert().success().stderr_eq("");
    let text = stdout(devicertl().args(["report", "--details"]).arg(&program));
    assert!(
        text.contains("OMP120") && !text.contains("OMP101") && !text.contains("OMP113"),
        "{text}"
    );
}
