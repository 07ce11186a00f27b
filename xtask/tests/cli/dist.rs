//! The release archives, unpacked and used far from the checkout.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
};

use snapbox::{cmd::Command, str};

use crate::support::{devicertl, root, runtime};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn dist(into: &Path) -> Command {
    devicertl().args(["dist", "--out-dir"]).arg(into)
}

fn unpack(folder: &Path, name: &str) -> PathBuf {
    let tar = Command::new("tar").args(["-xzf", &format!("{name}.tar.gz")]);
    tar.current_dir(folder).assert().success();
    folder.join(name)
}

/// Cargo's own account of what it links is the yardstick.
fn check_notices(folder: &Path) {
    let notices = fs::read_to_string(folder.join("THIRD-PARTY-NOTICES.txt")).unwrap();
    let tree = "tree --package xtask --edges normal,no-proc-macro --prefix none";
    let tree = Command::new(env!("CARGO")).args(tree.split(' ')).current_dir(root()).assert();
    let tree = String::from_utf8(tree.success().get_output().stdout.clone()).unwrap();
    // The workspace's own crates, and repeats, have a note in brackets.
    let crates =
        tree.lines().filter(|line| !line.contains('(')).map(|it| it.replace(" v", " ") + "\n");
    let names = Vec::from_iter(crates.chain(["LLVM 22".into(), "Rust standard library 1.".into()]));
    assert!(names.len() > 50, "{names:?}");
    let parts = Vec::from_iter(notices.split(&format!("{}\n", "=".repeat(79))).skip(1));
    for name in names {
        let entry = parts.chunks(2).find(|entry| entry[0].starts_with(&name));
        let text = entry.unwrap_or_else(|| panic!("no notice for {name}"))[1].to_lowercase();
        assert!(text.contains("permission") || text.contains("warrant"), "no licence for {name}");
    }
    assert!(notices.contains("LLVM Exceptions to the Apache 2.0 License"));
    assert!(!notices.contains("\nsnapbox ") && folder.join("COPYRIGHT-library.html").is_file());
}

#[test]
fn the_tool_builds_links_runs_and_reports_in_an_empty_folder() {
    let (release, empty) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    dist(release.path()).assert().success();
    let prefix = unpack(release.path(), &format!("devicertl-{VERSION}-{ARCH}-{OS}"));
    let program = prefix.join("bin/devicertl");
    // Cargo points this variable at the toolchain's libLLVM.
    let bare = |name: &Path| Command::new(name).env_remove("LD_LIBRARY_PATH");
    let libraries = bare("ldd".as_ref()).arg(&program).assert().get_output().stdout.clone();
    assert!(String::from_utf8(libraries).unwrap().contains("/bin/../lib/libLLVM"));
    assert!(prefix.join("share/bash-completion/completions/devicertl").is_file());
    check_notices(&prefix.join("share/doc/devicertl"));

    let tool = |args: &str| bare(&program).current_dir(empty.path()).args(args.split(' '));
    tool("build-devicertl").assert().success();
    let manifest = |folder: &Path| fs::read_to_string(folder.join("manifest.json")).unwrap();
    assert_eq!(manifest(&empty.path().join("target/devicertl")), manifest(runtime()));
    let dot = root().join("examples/kernels/dot.c");
    tool("cc -- -O2 --offload-arch=sm_90 -lm -o dot").arg(dot).assert().success();
    tool("run --arch sm_90 dot").assert().success().stdout_eq("PASS\n");
    tool("report dot").assert().success().stdout_eq(str!["...\n[..]SPMD[..]\n..."]);
}

#[test]
fn the_runtime_archive_is_repeatable_and_serves_stock_clang() {
    let name = format!("devicertl-runtime-{VERSION}");
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let bytes = [&first, &second].map(|folder| {
        dist(folder.path()).args(["--runtime-only", "--runtime"]).arg(runtime()).assert().success();
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
        fs::read(folder.path().join(format!("{name}.tar.gz"))).unwrap()
    });
    assert!(bytes[0] == bytes[1]);

    let folder = unpack(first.path(), &name);
    let config = folder.join("clang.cfg");
    assert!(!fs::read_to_string(&config).unwrap().contains("=/"));
    let rocm = driver::toolchain::Vendors::find().rocm_device_libs.unwrap();
    Command::new(driver::toolchain::Clang::find().unwrap().bin.join("clang"))
        .args(["-O2", "-fopenmp", "--offload-arch=gfx90a", "-lm", "-o", "dot"])
        .args(simulator::EMBED_FLAGS)
        .arg(format!("--config={}", config.display()))
        .arg(format!("--rocm-device-lib-path={}", rocm.display()))
        .arg(root().join("examples/kernels/dot.c"))
        .current_dir(first.path())
        .assert()
        .success();
    let run = devicertl().args(["run", "--arch", "gfx90a"]).arg(first.path().join("dot"));
    run.assert().success().stdout_eq("PASS\n");
}
