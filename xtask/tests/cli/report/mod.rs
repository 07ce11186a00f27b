//! `report` and `compare`, on programs that stock clang links.

mod advice;
mod bad_input;
mod compare;
mod occupancy;
mod stored;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use report::{Document, Kernel, Mode, Report, RuntimeSymbolKind};
use snapbox::cmd::Command;

use crate::support::{devicertl, root, runtime};

fn fixture(name: &str) -> PathBuf {
    root().join("xtask/tests/fixtures/report").join(name)
}

fn tool(name: &str) -> Command {
    Command::new(driver::toolchain::Clang::find().unwrap().tool(name).unwrap())
}

fn stdout(command: Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn both_streams(command: Command) -> String {
    let done = command.assert().success();
    String::from_utf8([&*done.get_output().stderr, &done.get_output().stdout].concat()).unwrap()
}

/// `kernels.c` for both families, and what clang said while it built that.
struct Built {
    program: PathBuf,
    log: PathBuf,
}

fn built() -> &'static Built {
    static BUILT: LazyLock<Built> = LazyLock::new(|| {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let program = folder.path().join("kernels");
        let clang = tool("clang")
            .args(["-O2", "-fopenmp", "-fopenmp-extensions", "-foffload-lto"])
            .args([
                "--offload-arch=sm_90,gfx90a",
                "-Rpass=openmp-opt",
                "-Rpass-analysis=openmp-opt",
            ])
            .arg(format!("--config={}", runtime().join("clang.cfg").display()))
            .args([&fixture("kernels.c"), Path::new("-o"), &program]);
        let messages = both_streams(clang);
        // Test processes share these names, so each is replaced in one step.
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels é");
        let built = Built { log: kept.with_extension("log"), program: kept };
        fs::rename(program, &built.program).unwrap();
        driver::write_whole(&built.log, messages).unwrap();
        built
    });
    &BUILT
}

fn report_of(command: Command) -> Report {
    match Document::from_json(&stdout(command.args(["--format", "json"]))).unwrap() {
        Document::Report(report) => report,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_kernel_of_each_image_gets_its_own_figures() {
    let report = report_of(
        devicertl().arg("report").arg(&built().program).arg("--remarks").arg(&built().log),
    );
    let architectures: Vec<_> = report.images.iter().map(|image| &image.architecture).collect();
    assert_eq!(architectures, ["gfx90a", "sm_90"]);
    for image in &report.images {
        let named = |name| image.kernels.iter().find(|kernel| kernel.function == name).unwrap();
        let kernels @ [packed, generic, guarded, bare] =
            ["packed", "generic", "guarded", "bare"].map(named);
        assert_eq!(
            kernels.map(|kernel| kernel.mode),
            [Mode::Spmd, Mode::Generic, Mode::GenericSpmd, Mode::Bare]
        );
        assert_eq!(packed.label(), "packed:8");

        let counts = |kernel: &Kernel| kernel.instructions.unwrap();
        assert!(counts(packed).packed > 0 && counts(packed).vector >= 2, "{packed:?}");
        assert_eq!((counts(bare).packed, counts(bare).vector, counts(bare).stack), (0, 0, 0));
        // `descend` is a function of its own, which only `generic` reaches.
        assert!(generic.resources.dynamic_stack && counts(generic).stack > 0, "{generic:?}");
        assert!(generic.resources.shared_bytes > 0 && bare.resources.shared_bytes == 0);
        assert!(bare.runtime_state.is_empty() && bare.code_bytes < packed.code_bytes);
        let default_team = if image.architecture == "gfx90a" { 256 } else { 128 };
        assert_eq!(packed.occupancy.unwrap().threads, default_team);

        let made_spmd = |kernel: &Kernel| kernel.remarks.iter().any(|remark| remark.id == "OMP120");
        assert!(made_spmd(guarded) && !made_spmd(generic), "{image:?}");
    }
}

#[test]
fn figures_are_those_of_the_vendors_tools() {
    let folder = tempfile::tempdir().unwrap();
    let section = folder.path().join("section");
    let dump = format!("--dump-section={}={}", report::offload::SECTION, section.display());
    stdout(tool("llvm-objcopy").arg(dump).arg(&built().program).arg(folder.path().join("rest")));
    let (section, file) = (fs::read(section).unwrap(), folder.path().join("image"));
    for bytes in report::offload::images(&section).unwrap() {
        fs::write(&file, bytes).unwrap();
        let image = report_of(devicertl().arg("report").arg(&file)).images.remove(0);
        let amd = image.architecture == "gfx90a";
        let listing = if amd {
            stdout(tool("llvm-readelf").arg("--notes").arg(&file))
        } else {
            let cuobjdump = driver::toolchain::Vendors::find().cuda_tool("cuobjdump").unwrap();
            stdout(Command::new(cuobjdump).arg("-res-usage").arg(&file))
        };
        let entries = listing.split(if amd { "- .agpr_count" } else { " Function " });
        for kernel in &image.kernels {
            let entry = entries
                .clone()
                .find(|entry| entry.contains(&kernel.symbol) && !entry.contains("REG:0"));
            let entry = entry.unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
            let report::Resources { registers, shared_bytes, stack_bytes, .. } = kernel.resources;
            let expected = match (amd, kernel.resources.dynamic_stack) {
                (true, _) => vec![
                    format!(".vgpr_count: {registers} "),
                    format!(".group_segment_fixed_size: {shared_bytes} "),
                    format!(".private_segment_fixed_size: {stack_bytes} "),
                ],
                (false, true) => {
                    vec![format!("REG:{registers} STACK:UNKNOWN SHARED:{shared_bytes} ")]
                }
                (false, false) => {
                    vec![format!("REG:{registers} STACK:{stack_bytes} SHARED:{shared_bytes} ")]
                }
            };
            assert!(
                expected.iter().all(|figure| entry.contains(figure)),
                "{expected:?} in {entry}"
            );
        }
    }
}

#[test]
fn cc_leaves_remarks_shared_variables_and_timings() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("kernels");
    let cc = devicertl().args(["cc", "--timings", "--runtime"]).arg(runtime()).args(["--", "-O2"]);
    let flags = ["-gline-tables-only", "-fopenmp-extensions", "--offload-arch=gfx90a,sm_90", "-o"];
    stdout(cc.args(flags).arg(&program).arg(fixture("kernels.c")));
    for image in report_of(devicertl().arg("report").arg(&program)).images {
        let named = |name| image.kernels.iter().find(|kernel| kernel.function == name).unwrap();
        let has_shared =
            |name| named(name).runtime_state.iter().any(|it| it.kind == RuntimeSymbolKind::Shared);
        assert!(has_shared("generic") && !has_shared("bare"), "{image:?}");
        let mut remarks = named("generic").remarks.iter().chain(&image.remarks);
        assert!(
            remarks.any(|remark| remark.id == "OMP121" && remark.location.is_some()),
            "{image:?}"
        );
    }
    let timings = program.with_extension("timings.json");
    stdout(devicertl().args(["compare", "--threshold=pass_seconds=0"]).args([&timings, &timings]));
}

#[test]
fn a_runtime_build_lists_its_exports_and_state() {
    let report = report_of(devicertl().arg("report").arg(runtime()));
    assert_eq!(report.runtimes.len(), 2);
    for module in &report.runtimes {
        let start = module.functions.iter().find(|function| function.name == "__kmpc_target_init");
        assert!(start.is_some_and(|start| start.exported && start.instructions > 0));
        assert!(module.variables.iter().any(|state| state.kind == RuntimeSymbolKind::Shared));
    }
    assert!(report::render::text(&report).contains("B of shared memory"));
    assert!(report::render::html(&report).contains("Largest functions"));
}

#[test]
fn without_a_disassembler_counts_are_missing_and_cannot_pass_a_threshold() {
    let folder = tempfile::tempdir().unwrap();
    let stored = folder.path().join("stored.json");
    stdout(devicertl().args(["report", "--format=json", "-o"]).arg(&stored).arg(&built().program));
    let without_clang = || devicertl().env("DEVICERTL_CLANG", folder.path().join("absent"));
    let report = report_of(without_clang().arg("report").arg(&built().program));
    let kernel = &report.images[0].kernels[0];
    assert!(kernel.instructions.is_none() && kernel.resources.registers > 0);
    assert!(report.notes[0].starts_with("gfx90a has no instruction counts"));

    let compare =
        without_clang().args(["compare", "--threshold=5%"]).arg(stored).arg(&built().program);
    compare.assert().code(1).stderr_eq("...\n[..]has `instructions` on one side only[..]\n");
}
