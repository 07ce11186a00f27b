//! `install`, and a clang that lives in the prefix.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use driver::toolchain::Clang;
use snapbox::{cmd::Command, str};

use crate::support::{devicertl, fake_tool, root, runtime};

const AMD_ARCHIVE: &str = "lib/amdgcn-amd-amdhsa/libompdevice.a";

fn install(prefix: &Path) -> Command {
    install_from(runtime(), prefix)
}

fn install_from(runtime: &Path, prefix: &Path) -> Command {
    devicertl().args(["install", "--prefix"]).arg(prefix).arg("--runtime").arg(runtime)
}

/// Gives `prefix` a clang of its own, and returns it.
fn copy_clang(prefix: &Path) -> PathBuf {
    let bin = Clang::find().unwrap().bin;
    for folder in ["bin", "lib"] {
        fs::create_dir_all(prefix.join(folder)).unwrap();
        for entry in fs::read_dir(bin.with_file_name(folder)).unwrap() {
            let (source, name) = entry.map(|entry| (entry.path(), entry.file_name())).unwrap();
            let (copy, name) = (prefix.join(folder).join(&name), name.to_string_lossy());
            if folder == "bin" && ["clang", "clang-linker-wrapper"].contains(&&*name) {
                // These take their prefix from where they really are.
                Command::new("cp").arg("-L").arg(source).arg(copy).assert().success();
            } else if !["devicertl", "amdgcn-", "nvptx64-", ".cfg"].iter().any(|s| name.contains(s))
            {
                symlink(source, copy).unwrap();
            }
        }
    }
    prefix.join("bin/clang")
}

#[test]
fn a_clang_in_the_prefix_needs_no_flags() {
    let folder = tempfile::tempdir().unwrap();
    let prefix = folder.path().join("my llvm é");
    let clang = copy_clang(&prefix);
    let link = |arch| {
        Command::new(&clang)
            .args(["-O1", "-fopenmp", &format!("--offload-arch={arch}"), "-lm"])
            .arg(root().join("examples/kernels/saxpy.c"))
            .current_dir(folder.path())
            .assert()
    };
    link("gfx90a").failure();
    install(&prefix).assert().success();
    link("gfx90a,sm_90").success().stderr_eq("");
}

#[test]
fn destdir_stages_files_that_name_no_path_of_this_machine() {
    let stage = tempfile::tempdir().unwrap();
    install(Path::new("/opt/llvm")).env("DESTDIR", stage.path()).assert().success();
    let prefix = stage.path().join("opt/llvm");
    assert!(fs::read_link(prefix.join(AMD_ARCHIVE)).unwrap().is_relative());
    assert!(prefix.join(AMD_ARCHIVE).is_file() && !prefix.join("bin").exists());
    let config = |folder: &Path| fs::read_to_string(folder.join("clang.cfg")).unwrap();
    assert!(config(runtime()).contains("=/"));
    assert!(!config(&prefix.join("lib/devicertl")).contains("=/"));
}

#[test]
fn what_is_not_ours_is_kept() {
    let prefix = tempfile::tempdir().unwrap();
    let (archive, config) = (prefix.path().join(AMD_ARCHIVE), prefix.path().join("bin/clang.cfg"));
    for path in [&archive, &config] {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "-Wall").unwrap();
    }
    install(prefix.path()).assert().failure().stderr_eq(str![[r#"
error: [..]/libompdevice.a belongs to another runtime; add --force to replace it

"#]]);
    assert!(!prefix.path().join("lib/devicertl").exists());

    install(prefix.path()).arg("--force").assert().success().stderr_eq(str![[r#"
warning: [..]/bin/clang.cfg is yours and stays as it is; it may need --cuda-path=[..]
   Installed [..]

"#]]);
    assert!(fs::read(archive).unwrap().starts_with(b"!<arch>"));
    assert_eq!(fs::read(config).unwrap(), b"-Wall");
    install(prefix.path()).assert().success();
}

#[test]
fn a_prefix_with_another_clang_is_refused() {
    let prefix = tempfile::tempdir().unwrap();
    fs::create_dir(prefix.path().join("bin")).unwrap();
    fake_tool(&prefix.path().join("bin"), "clang", "echo clang version 21.1.0");
    install(prefix.path()).assert().failure().stderr_eq(str![[r#"
error: the prefix has clang 21.1.0 [..]device ABI[..]

"#]]);
}

#[test]
fn a_damaged_runtime_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    install(folder.path()).assert().success();
    let (copy, prefix) = (folder.path().join("lib/devicertl"), folder.path().join("next"));
    install_from(&copy, &prefix).assert().success();

    fs::write(folder.path().join(AMD_ARCHIVE), "!<arch>\n").unwrap();
    install_from(&copy, &prefix).assert().failure().stderr_eq(str![[r#"
error: [..]/libompdevice.a disagrees with its manifest; run `devicertl build-devicertl` again

"#]]);
    assert!(prefix.join(AMD_ARCHIVE).metadata().unwrap().len() > 1000);
}
