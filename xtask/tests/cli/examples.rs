//! The example projects and the CMake package, built and then run on the simulator.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use driver::toolchain::Clang;
use snapbox::{cmd::Command, str};

use crate::support::{BINARY, devicertl, root, runtime};

fn example(name: &str) -> PathBuf {
    root().join("examples").join(name)
}

fn passes(program: &Path, arch: &str) {
    let run = devicertl().args(["run", "--arch", arch]).arg(program);
    run.assert().success().stdout_eq("PASS\n");
}

fn configure(project: &str, folder: &Path, prefix: &Path, architectures: &str) -> Command {
    let bin = Clang::find().unwrap().bin;
    Command::new("cmake")
        .env("CXX", bin.join("clang++"))
        .env("FC", bin.join("flang"))
        .args(["-S".as_ref(), example(project).as_path(), "-B".as_ref(), folder])
        .arg(format!("-DCMAKE_PREFIX_PATH={}", prefix.display()))
        .arg(format!("-DDeviceRTL_ARCHITECTURES={architectures}"))
        .args(["-DCMAKE_BUILD_TYPE=Release", "-DDeviceRTL_SIMULATOR=ON"])
}

fn build(folder: &Path) {
    Command::new("cmake").arg("--build").arg(folder).assert().success();
}

/// Installs the runtime in a new prefix called `name`.
fn prefix(folder: &Path, name: &str) -> PathBuf {
    let prefix = folder.join(name);
    let install = devicertl().args(["install", "--prefix"]).arg(&prefix);
    install.arg("--runtime").arg(runtime()).assert().success();
    prefix
}

#[test]
fn cmake_links_a_static_library_from_a_prefix_with_an_awkward_name() {
    let folder = tempfile::tempdir().unwrap();
    let (out, prefix) = (folder.path().join("out"), prefix(folder.path(), "é 'a', b> #c"));
    configure("cmake", &out, &prefix, "GFX90a;sm_90").assert().success();
    build(&out);
    passes(&out.join("variance"), "gfx90a");
    passes(&out.join("variance"), "sm_90");
}

#[test]
fn cmake_builds_fortran_from_a_runtime_folder() {
    let out = tempfile::tempdir().unwrap();
    configure("fortran", out.path(), runtime(), "gfx90a").assert().success();
    build(out.path());
    passes(&out.path().join("norm"), "gfx90a");
}

#[test]
fn cmake_builds_fortran_modules_through_cc_for_both_vendors() {
    let folder = tempfile::tempdir().unwrap();
    let flang = Clang::find().unwrap().bin.join("flang");
    let compiler = format!("{BINARY} cc --runtime {} -- {}", runtime().display(), flang.display());
    for kind in ["Debug", "Release"] {
        let out = folder.path().join(kind);
        Command::new("cmake")
            .env("FC", &compiler)
            .args(["-S".as_ref(), example("fortran-modules").as_path(), "-B".as_ref(), &out])
            .args([&format!("-DCMAKE_BUILD_TYPE={kind}"), "-DGPUS=gfx90a,sm_90"])
            .assert()
            .success();
        build(&out);
        passes(&out.join("heat"), "gfx90a");
        passes(&out.join("heat"), "sm_90");
    }
}

#[test]
fn launchers_adopt_an_unchanged_project_and_ctest_runs_each_test_on_the_simulator() {
    let (out, bin) = (tempfile::tempdir().unwrap(), Clang::find().unwrap().bin);
    let launchers = ["C_COMPILER", "CXX_COMPILER", "C_LINKER", "CXX_LINKER"]
        .map(|step| (format!("CMAKE_{step}_LAUNCHER"), format!("{BINARY};cc;--arch=gfx90a;--")));
    let cmake = || Command::new("cmake").env("DEVICERTL_RUNTIME", runtime());
    let emulator = format!("{BINARY};run;--arch=gfx90a;--allow-host-only;--");
    cmake()
        .envs([("CC", bin.join("clang")), ("CXX", bin.join("clang++"))])
        .arg("-S")
        .arg(root().join("xtask/tests/fixtures/unchanged-project"))
        .arg("-B")
        .arg(out.path())
        .envs(launchers)
        .arg(format!("-DCMAKE_CROSSCOMPILING_EMULATOR={emulator}"))
        .assert()
        .success();
    cmake().arg("--build").arg(out.path()).assert().success();
    let ctest = Command::new("ctest").arg("--output-on-failure").current_dir(&out).assert();
    ctest.failure().stdout_eq(
        "...\n[..]overruns [..]Failed[..]\n...\nerror: [..]\n...\n[..]sums [..]Passed[..]\n\
         ...\n[..]on_host [..]Passed[..]\n...",
    );
    cmake().arg("-DCMAKE_CROSSCOMPILING_EMULATOR=").arg(out.path()).assert().success();
    let whole = devicertl().args(["run", "--arch=gfx90a", "--", "ctest", "-E", "overruns"]);
    whole.current_dir(&out).assert().success();
}

#[test]
fn cmake_says_why_it_refuses() {
    let folder = tempfile::tempdir().unwrap();
    let reason = |configure: Command| {
        let said = configure.assert().failure().get_output().stderr.clone();
        Vec::from_iter(String::from_utf8(said).unwrap().split_whitespace()).join(" ")
    };
    let other = configure("cmake", &folder.path().join("a"), runtime(), "gfx90a");
    let pretend = "-DCMAKE_CXX_FLAGS=-w -U__clang_major__ -D__clang_major__=23";
    assert!(
        reason(other.arg(pretend)).contains("clang and flang 22, but the CXX compiler is Clang 23")
    );

    let (out, prefix) = (folder.path().join("b"), prefix(folder.path(), "${HOME}"));
    assert!(reason(configure("cmake", &out, &prefix, "gfx90a")).contains("garbles a dollar sign"));
}

#[test]
fn make_links_device_code_across_files() {
    let out = tempfile::tempdir().unwrap();
    Command::new("cp").arg("-RT").arg(example("make")).arg(out.path()).assert().success();
    Command::new("make")
        .current_dir(out.path())
        .arg(format!("CC={}", Clang::find().unwrap().bin.join("clang").display()))
        .arg(format!("RUNTIME={}", runtime().display()))
        .args(["ARCH=gfx1100", "SIMULATOR=1"])
        .assert()
        .success();
    passes(&out.path().join("pi"), "gfx1100");
}

#[test]
fn the_ci_job_fails_on_a_footprint_regression() {
    let folder = tempfile::tempdir().unwrap();
    let tools = Path::new(BINARY).parent().unwrap().display();
    let check = |source: &str| {
        let source = format!(
            "#include <stdio.h>\nint main(void) {{ int s = 0;\n{source}\n  puts(s ? \"PASS\" : \"FAIL\"); return !s; }}"
        );
        fs::write(folder.path().join("main.c"), source).unwrap();
        Command::new(example("ci/check.sh"))
            .args(["main.c", "baseline.json"])
            .env("PATH", format!("{tools}:{}", env::var("PATH").unwrap()))
            .current_dir(folder.path())
            .assert()
    };
    let small = "#pragma omp target map(s)\n  s = 1;";
    let large = "#pragma omp target parallel map(s) reduction(+ : s)\n  s += 1;";
    check(small).code(1).stderr_eq(str!["...\nerror: [..]baseline.json[..]\n"]);
    fs::copy(folder.path().join("build/footprint.json"), folder.path().join("baseline.json"))
        .unwrap();
    check(small).success();
    check(large).code(3);
}
