//! What a user need not say: where a program is, its architecture, and the runtime's folder.

use std::{env, fs, path::Path};

use snapbox::cmd::Command;

use crate::support::{BINARY, devicertl, root, runtime};

/// Builds saxpy through `cc`, which is told of the runtime by the variable alone.
fn build(architectures: &str, flags: &[&str], output: &Path) {
    let cc = devicertl().env("DEVICERTL_RUNTIME", runtime()).current_dir(output.parent().unwrap());
    let cc = cc.args(["cc", "--arch", architectures, "--", "-O1"]).args(flags);
    let cc = cc.arg(root().join("examples/kernels/saxpy.c")).args(["-lm", "-o"]).arg(output);
    cc.assert().success().stderr_eq("");
}

#[test]
fn run_finds_a_program_and_its_architecture() {
    let folder = tempfile::tempdir().unwrap();
    build("gfx90a:xnack-", &[], &folder.path().join("one"));
    build("gfx1100,sm_90", &[], &folder.path().join("two"));
    let path = format!("{}:{}", folder.path().display(), env::var("PATH").unwrap());
    // The variable is for sources, and no mistake with a program.
    let run = |line: &str| {
        let command = devicertl().env("PATH", &path).env("DEVICERTL_RUNTIME", runtime());
        command.arg("run").args(line.split(' ')).assert()
    };
    for line in ["one", "-- one 300 2", "--arch gfx90a one -- 300", "--arch sm_90 -- env two"] {
        run(line).success().stdout_eq("PASS\n");
    }
    for (line, status, message) in [
        ("two", 1, "two has code for gfx1100, sm_90; choose one with --arch"),
        (
            "--arch gfx90a two",
            70,
            "[..]gfx90a, since it has code only for gfx1100, sm_90; run [..]",
        ),
        ("--arch sm_90 --allow-host-only one", 70, "[..]only for gfx90a:xnack-; [..]"),
        ("--arch sm_90 true", 70, "the program ran no device code on the simulated sm_90; [..]"),
        ("true", 1, "true has no GPU code to take the architecture from; [..]"),
        ("three", 1, "there is no three in the working folder or on PATH"),
        ("--arch gfx600 examples/kernels/dot.c", 1, "gfx600 is not supported[..]"),
        ("examples/kernels/dot.c", 1, "give --arch, [..]"),
    ] {
        run(line).code(status).stderr_eq(format!("...\nerror: {message}\n"));
    }
    run("--arch sm_90 --allow-host-only true").success();
    run("--arch sm_90 --allow-host-only false").code(1);

    let progress =
        "...\n  Simulating main:10, [..] teams done; launch [..] instructions in [..]\n...";
    run("--progress 0.001 one -- 200000 20").success().stderr_eq(progress);
    run("--progress 0 one -- 200000").success().stderr_eq("");
}

#[test]
fn the_architecture_may_be_that_of_a_shared_library() {
    let folder = tempfile::tempdir().unwrap();
    let (library, program) = (folder.path().join("libmain.so"), folder.path().join("program"));
    build("gfx1100", &["-shared", "-fPIC"], &library);
    let clang = driver::toolchain::Clang::find().unwrap().tool("clang").unwrap();
    let link =
        Command::new(clang).args(["-lmain", "-o"]).arg(&program).arg("-L").arg(folder.path());
    link.arg(format!("-Wl,-rpath,{}", folder.path().display())).assert().success();
    devicertl().arg("run").arg(program).assert().success().stdout_eq("PASS\n");
}

#[test]
fn the_variable_stands_for_the_option_in_every_command() {
    let source = "examples/kernels/dot.c";
    for line in [
        format!("cc -- {source}"),
        format!("run --arch sm_90 {source}"),
        "link --arch sm_90 none.bc -o -".into(),
        "install --prefix target/none".into(),
        "dist --runtime-only --out-dir target/none".into(),
        "bench --kernel dot --arch gfx90a".into(),
        "difftest".into(),
    ] {
        let (name, rest) = line.split_once(' ').unwrap_or((&line, ""));
        for (option, folder) in [(None, "by-variable"), (Some("--runtime=by-option"), "by-option")]
        {
            let command =
                devicertl().env("DEVICERTL_RUNTIME", "by-variable").arg(name).args(option);
            let done = command.args(rest.split_whitespace()).assert().code(1);
            done.stderr_eq(format!("error: [..]/{folder}/[..] is missing[..]\n"));
        }
    }
}

#[test]
fn a_stale_default_runtime_is_noticed_and_a_named_one_is_not() {
    let target = tempfile::tempdir().unwrap();
    let folder = target.path().join("devicertl");
    Command::new("cp").arg("-R").args([runtime(), &folder]).assert().success();
    let cc = |variable: &Path| {
        let command = Command::new(BINARY).current_dir(root()).env("DEVICERTL_RUNTIME", variable);
        command.env("CARGO_TARGET_DIR", target.path()).args(["cc", "--", "--version"]).assert()
    };
    cc("".as_ref()).success().stderr_eq("");
    let manifest = fs::read_to_string(folder.join("manifest.json")).unwrap();
    for (old, new, cause) in [
        (r#""sources": ""#, r#""sources": "0"#, "from other sources than today's"),
        (r#""devicertl": ""#, r#""devicertl": "0."#, "by devicertl 0.0.[..]"),
    ] {
        fs::write(folder.join("manifest.json"), manifest.replace(old, new)).unwrap();
        let warning = format!("warning: the runtime in [..] was built {cause}; run [..]\n");
        cc("".as_ref()).success().stderr_eq(warning);
        cc(&folder).success().stderr_eq("");
    }
}

#[test]
fn a_launcher_in_front_of_another_compiler_says_so() {
    let done = devicertl().args(["cc", "--", "cc", "-c", "examples/kernels/dot.c"]).assert();
    done.code(1).stderr_eq("error: cc is not named like clang, clang++ or flang[..]\n");
}
