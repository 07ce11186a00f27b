//! What the test binaries share: the command, and a runtime that is built once.
#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use snapbox::cmd::Command;

/// The `devicertl` binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_devicertl");

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the checkout")
}

/// The command, to be run in the root of the checkout.
pub fn devicertl() -> Command {
    Command::new(BINARY).current_dir(root())
}

/// The folder of a default build of the runtime, or `$DEVICERTL_TEST_RUNTIME`.
pub fn runtime() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        env::var_os("DEVICERTL_TEST_RUNTIME").map_or_else(|| build("runtime", &[]), PathBuf::from)
    });
    &FOLDER
}

/// The folder of a `--debug` build of the runtime.
pub fn debug_runtime() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| build("debug-runtime", &["--debug"]));
    &FOLDER
}

/// Builds the runtime with `args` into a folder called `name` that is kept between test runs.
pub fn build(name: &str, args: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    devicertl().args(["build-devicertl", "--out-dir"]).arg(&folder).args(args).assert().success();
    folder
}

/// Writes a shell script that stands in for the tool `name`, and returns its path.
pub fn fake_tool(folder: &Path, name: &str, script: &str) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// A folder with a `clang` that claims this version, and an `offload-arch` that lists these GPUs.
pub fn fake_clang(version: &str, gpus: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fake_tool(folder.path(), "clang", &format!("echo clang version {version}"));
    fake_tool(folder.path(), "offload-arch", &format!("for gpu in {gpus}; do echo $gpu; done"));
    folder
}
