//! A bundle, run on the simulator's stand-in drivers.

use std::{fs, path::Path};

use snapbox::{cmd::Command, str};

use super::{bench, on_stand_in};
use crate::support::{BINARY, devicertl, fake_tool, runtime};

/// Writes a bundle, and moves it to `bundle`. One that had to be packed is left unpacked.
fn write(arguments: &str, is_large: bool, bundle: &Path) {
    // The real libomptarget takes minutes to pack, so an empty one stands in until the run.
    let folder = tempfile::tempdir_in(bundle.parent().unwrap()).unwrap();
    let library = "libomptarget.so.22.1";
    let clang = driver::toolchain::Clang::find().unwrap().tool("clang").unwrap();
    let flags = ["-shared", "-fopenmp", "-Wl,--no-as-needed", "-xc", "/dev/null", "-o", library];
    Command::new(clang).args(flags).current_dir(&folder).assert().success();
    if is_large {
        let file = fs::File::options().write(true).open(folder.path().join(library));
        file.unwrap().set_len(60_000_000).unwrap();
    }
    let written = folder.path().join("written");
    let command = bench(devicertl(), arguments).arg("--baseline").arg(runtime());
    let command =
        command.arg("--offload-libs").args([folder.path(), "--bundle".as_ref(), &written]);
    command.assert().success();
    fs::rename(written, bundle).unwrap();
    if is_large {
        Command::new("tar").args(["-xf", "packed.tar.xz"]).current_dir(bundle).assert().success();
        fs::remove_file(bundle.join("packed.tar.xz")).unwrap();
    }
    fs::remove_file(bundle.join("lib").join(library)).unwrap();
}

#[test]
fn a_bundle_runs_where_it_is_copied_and_only_on_its_gpu() {
    let folder = tempfile::tempdir().unwrap();
    let bundle = folder.path().join("moved é");
    write("--kernel saxpy --arch gfx90a,sm_90 --variant bare", false, &bundle);
    assert!(bundle.join("lib/libomp.so").exists() && !bundle.join("lib/libc.so.6").exists());

    let run = |arch| {
        on_stand_in(arch).args(["/bin/sh", "--"]).arg(bundle.join("run.sh")).current_dir(&folder)
    };
    run("gfx1100").assert().code(2);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    let pack = ["--remove-files", "-cJf", "packed.tar.xz", "lib", "programs", "idioms.txt"];
    Command::new("tar").args(pack).current_dir(&bundle).assert().success();
    run("sm_90").args(["300", "3"]).assert().success().stdout_eq(
        "kernel\tarch\tvariant\tresult\tmicroseconds\tGB/s\n\
         saxpy\tsm_90\tbare\tPASS\t[..]\t[..]\nsaxpy\tsm_90\tbaseline\tPASS\t[..]\t[..]\n",
    );
}

#[test]
fn cases_are_judged_by_their_comments_and_the_results_are_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let (bundle, file) = (folder.path().join("bundle"), |name| folder.path().join(name));
    let names = "triad,error_directive_is_fatal,printf_with_precision,two_images";
    write(&format!("--kernel {names} --arch gfx90a --variant cc"), true, &bundle);
    assert_eq!(fs::read_dir(bundle.join("cases")).unwrap().count(), 1);
    let run = |results, limit| {
        let launcher = format!("{BINARY} run --arch gfx90a --");
        let script = Command::new("sh").arg(bundle.join("run.sh")).args(["500", "2"]);
        script
            .env("LAUNCHER", launcher)
            .env("RESULTS", file(results))
            .env("TIME_LIMIT", limit)
            .assert()
    };
    run("good", "6000").success();
    let shown = devicertl().args(["bench", "--results"]).arg(file("good")).assert().success();
    shown.stdout_eq(str![[r#"
Built at -O3 by clang 22.[..]; launcher: [..]
...
| triad  | gfx90a | cc       |  500 |[..]
...
| gfx90a | cc      |      3 |      0 |
...
"#]]);

    // One does not trap, and one prints too little. Only then does the baseline run them.
    for name in ["error_directive_is_fatal", "printf_with_precision"] {
        fake_tool(&bundle.join("cases/gfx90a/cc").join(name), "program", "echo PASS");
    }
    run("bad", "6000").code(1).stdout_eq(
        "...\nerror_directive_is_fatal\tgfx90a\tcc\tFAIL\nerror_directive_is_fatal\tgfx90a\tbaseline\tPASS\n\
         printf_with_precision\tgfx90a\tcc\tFAIL\n...\ntwo_images\tgfx90a\tcc\tPASS\n",
    );
    let compare = devicertl().args(["compare", "--threshold=0"]).args([file("good"), file("bad")]);
    compare.assert().code(3).stdout_eq("...\n[..]Over a threshold: 2.\n");
}

#[test]
fn the_script_keeps_to_its_time_limit() {
    let folder = tempfile::tempdir().unwrap();
    let programs = folder.path().join("programs/sm_90");
    fs::create_dir_all(programs.join("cc")).unwrap();
    fake_tool(&programs, "probe", "");
    for name in ["a", "b", "c", "d"] {
        fake_tool(&programs.join("cc"), name, "exec sleep 100");
    }
    fs::copy(
        crate::support::root().join("crates/measure/src/bench/run.sh"),
        folder.path().join("run.sh"),
    )
    .unwrap();
    for name in ["about.txt", "idioms.txt"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let run = || Command::new("sh").arg("run.sh").current_dir(&folder);
    run().env("TIME_LIMIT", "3").assert().code(1).stdout_eq("...\nd\tsm_90\tcc\tSKIP\n");
    run().arg("1e6").assert().code(2).stderr_eq("error: 1e6 is not a positive whole number[..]\n");
}
