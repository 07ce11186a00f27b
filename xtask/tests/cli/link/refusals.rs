//! What cannot be built is refused by name, with a way round.

use std::fs;

use snapbox::cmd::Command;
use targets::{Arch, Limit};

use super::{Project, assert_refused, fixture, llvm_tool, stderr};
use crate::support::{devicertl, root, runtime};

#[test]
fn a_setting_of_the_runtime_has_to_agree_with_the_runtime_in_use() {
    let (project, input) = (Project::new(), fixture("arithmetic.ll"));
    let link = |settings| project.link("sm_90", &input, settings).args(["-o", "out.ll"]);
    let words = ["`optimize.slp` applies when", "was built with `false`", "build-devicertl"];
    assert_refused(link(&["optimize.slp=true"]), &words);
    let cc = project.cc("sm_90", &["runtime.scratchpad-bytes=64"]).arg("absent.c");
    assert_refused(cc, &["`runtime.scratchpad-bytes`", "was built with `512`"]);

    let all = devicertl().arg("explain").assert().success().get_output().stdout.clone();
    fs::write(project.path("all.toml"), all).unwrap();
    link(&["optimize.opt-level=O3"]).args(["--pipeline", "all.toml"]).assert().success();

    // The manifest decides, not the default.
    let other = project.path("other");
    Command::new("cp").arg("-R").arg(runtime()).arg(&other).assert().success();
    let manifest = fs::read_to_string(other.join("manifest.json")).unwrap();
    let manifest = manifest.replace(r#""scratchpad-bytes": 512"#, r#""scratchpad-bytes": 64"#);
    fs::write(other.join("manifest.json"), manifest).unwrap();
    let link = |option: &str| {
        let command = devicertl().current_dir(project.path("")).arg("link").arg(&input);
        command.args(["--arch=sm_90", "--runtime=other", "-o", "out.ll", option])
    };
    link("--set=runtime.scratchpad-bytes=64").assert().success();
    assert_refused(link("--pipeline=all.toml"), &["all.toml", "was built with `64`"]);
}

#[test]
fn a_failure_inside_llvm_names_its_kernel_and_can_be_repeated() {
    let project = Project::new();
    let link = project.link("gfx90a", &fixture("unselectable.ll"), &["link.opt-level=1"]);
    let said = stderr(&link.args(["-o", "image"]).env("TMPDIR", project.path("")).assert().code(1));
    let kernel = "on the kernel at line 42 in `solve()` (__omp_offloading_1_2__Z5solvev_l42)\n";
    assert!(said.contains(kernel), "{said}");

    let command = said.split_once("to reproduce it, run: ").unwrap().1;
    assert!(command.contains("link.opt-level=1"), "{command}");
    let folder = fs::read_dir(project.path("")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(fs::read_to_string(folder.join("reproduce.sh")).unwrap(), command);
    let again = Command::new("sh").args(["-c", command]).env("TMPDIR", project.path(""));
    assert_refused(again, &[kernel]);
}

#[test]
fn an_architecture_that_cannot_work_is_refused_by_name() {
    let project = Project::new();
    let link = project.link("hawaii", &fixture("arithmetic.ll"), &[]).args(["-o", "image"]);
    assert_refused(link, &["gfx701 is not supported", "ds_bpermute"]);
    let compile = |arch| project.cc(arch, &[]).arg("-c").arg(fixture("callee.cpp"));
    assert_refused(compile("gfx90a,gfx600"), &["gfx600 is not supported", "flat addresses"]);
    assert_refused(compile("sm_100f"), &["sm_100f needs a clang that knows it"]);

    let page = fs::read_to_string(root().join("docs/configuration.md")).unwrap();
    for arch in Arch::all() {
        let listed =
            page.lines().find(|line| line.starts_with('|') && line.contains(&format!("`{arch}`")));
        let is_refused = arch.limit().map(|limit| matches!(limit, Limit::Refused(_)));
        assert_eq!(listed.map(|row| row.contains("| Refused")), is_refused, "{arch}");
    }
}

#[test]
fn a_construct_that_breaks_clang_is_named_with_its_place() {
    let project = Project::new();
    let build = |flags: &str| {
        let command = project.cc("gfx90a", &[]).arg(fixture("constructs.cpp"));
        command.arg("-fno-crash-diagnostics").args(flags.split(' '))
    };
    for (flags, words) in [
        ("-DSECTION", ["constructs.cpp:7:", "run-time length", "constant length"]),
        // Here clang succeeds, and writes bitcode that cannot be read.
        ("-DSECTION -O0 -c", ["constructs.cpp:7:", "run-time length", "atomic"]),
        ("-DCALL", ["constructs.cpp:3: ", "`threadprivate`", "`firstprivate`"]),
        ("-DCOPYIN -c", ["constructs.cpp:22: ", "`threadprivate`", "`firstprivate`"]),
        ("-DTASKGRAPH -c", ["constructs.cpp:25: ", "`taskgraph`", "`taskgroup`"]),
        ("-DCOMPLEX -g -c", ["constructs.cpp:39: ", "complex numbers", "-gline-tables-only"]),
    ] {
        assert_refused(build(flags), &words);
        assert!(!project.path("constructs.o").exists(), "{flags}");
    }
    let said = stderr(&build("-DMISTAKE -c").assert().code(1));
    assert!(said.contains("undeclared") && !said.contains("clang 22 cannot"), "{said}");
    build("-c").assert().success();
    build("-DCOMPLEX -gline-tables-only -c").assert().success();
}

#[test]
fn no_function_uses_a_copy_of_the_runtime_that_its_kernel_has_not_set_up() {
    let project = Project::new();
    let (caller, callee) = (fixture("kernel_that_calls.c"), fixture("own_index.c"));
    let compile = |command: Command, flags: &str, source| {
        command.arg("-c").args(flags.split(' ')).arg(source).assert().success();
    };
    let stock = || {
        let clang = llvm_tool("clang").current_dir(project.path("")).arg("--config");
        let flags = ["-fopenmp", "--offload-arch=sm_90", "-fno-offload-lto"];
        clang.arg(runtime().join("clang.cfg")).args(flags)
    };
    let cc = || project.cc("sm_90", &[]);
    let link = || cc().args(["kernel_that_calls.o", "own_index.o"]);

    compile(cc(), "-O2", &caller);
    for flags in ["-O0 -DQUERY", "-O2 -DQUERY", "-O2 -DQUERY -DKERNEL"] {
        compile(stock(), flags, &callee);
        assert_refused(link(), &["own_index.o is machine code", "`own_index`", "-foffload-lto"]);
    }
    compile(stock(), "-O2", &callee);
    link().assert().success();

    // What `cc` compiles calls the program's one runtime.
    compile(cc(), "-fno-offload-lto -DQUERY --offload-device-only -o device.o", &callee);
    let imports = llvm_tool("llvm-nm").arg("--undefined-only").arg(project.path("device.o"));
    imports.assert().success().stdout_eq("...\n[..] U omp_get_thread_num\n...");
    compile(cc(), "-fno-offload-lto -DQUERY", &callee);
    link().assert().success();

    compile(stock(), "-O2", &caller);
    assert_refused(link(), &["kernel_that_calls.o is machine code", "`own_index`"]);
}

#[test]
fn an_allocate_directive_that_clang_ignores_gets_a_warning() {
    let project = Project::new();
    for flags in [&["-DALLOCATE", "-c"][..], &["-DALLOCATE"]] {
        let build = project.cc("gfx90a", &[]).arg(fixture("constructs.cpp")).args(flags);
        let said = stderr(&build.assert().success());
        assert!(
            said.contains("constructs.cpp:29: on a GPU clang 22 ignores the alignment"),
            "{said}"
        );
    }
}

#[test]
fn rdna_refuses_wide_waves_only_where_lanes_exchange_values() {
    let project = Project::new();
    let build = |source| {
        let flags = ["-lm", "-Xarch_device", "-mwavefrontsize64"];
        project.cc("gfx1100", &[]).arg(super::kernel(source)).args(flags)
    };
    assert_refused(build("dot.c"), &["the kernel at line", "leave out -mwavefrontsize64"]);
    build("saxpy.c").assert().success();
}
