//! `setup`, with stand-ins for the installers, so that the tests change nothing on the machine.

use std::fs;

use snapbox::{cmd::Command, str};
use tempfile::TempDir;

use crate::support::{devicertl, fake_tool};

/// A machine that has clang-22 and nothing else, and an apt-get that exits with `apt_status`.
fn machine(user_id: u32, apt_status: u32) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let tool = |name, script: &str| fake_tool(folder.path(), name, script);
    tool("dpkg-query", "echo installed clang-22; echo config-files lld-22; exit 1");
    tool("id", &format!("echo {user_id}"));
    tool("env", &format!("exit {apt_status}"));
    tool("sudo", "exec \"$@\"");
    folder
}

fn setup(machine: &TempDir) -> Command {
    let home = machine.path().join("home");
    devicertl().arg("setup").env("PATH", machine.path()).env("DEVICERTL_HOME", home)
}

#[test]
fn installs_only_what_is_missing_and_through_sudo() {
    setup(&machine(1000, 0)).arg("clang").assert().success().stderr_eq(str![[r#"
     Running sudo env DEBIAN_FRONTEND=noninteractive apt-get [..] update
     Running sudo env [..] install --yes --no-install-recommends clang-tools-22 liboffload-22 liboffload-22-dev libomp-22-dev lld-22 llvm-22
    Finished [..]

"#]]);
}

#[test]
fn a_failed_install_names_the_packages_and_the_cause() {
    setup(&machine(0, 100)).arg("flang").assert().failure().stderr_eq(str![[r#"
...
error: cannot install flang-22 ([..]bookworm-security[..]): `env [..]` failed (exit status: 100)

"#]]);
}

#[test]
fn a_whole_kit_is_left_alone_and_a_damaged_one_is_not() {
    let machine = machine(0, 100);
    let bitcode = machine.path().join("home/rocm/lib/amdgcn/bitcode");
    fs::create_dir_all(&bitcode).unwrap();
    fs::write(bitcode.join("ocml.bc"), "").unwrap();
    setup(&machine).args(["ROCm", "--dry-run"]).assert().success().stderr_eq(str![[r#"
     Missing from Debian: ca-certificates python3-venv
     Missing from conda-forge: rocm-device-libs=6.4

"#]]);

    fs::write(bitcode.join("ockl.bc"), "").unwrap();
    setup(&machine).arg("rocm").assert().success().stderr_eq("    Finished nothing to install\n");
}

#[test]
fn a_failed_download_leaves_nothing_behind() {
    let machine = machine(0, 0);
    fake_tool(machine.path(), "python3", "exit 1");
    setup(&machine).arg("rocm").assert().failure();
    let left = fs::read_dir(machine.path().join("home")).unwrap();
    assert_eq!(Vec::from_iter(left.map(|entry| entry.unwrap().file_name())), ["setup.lock"]);
}

#[test]
fn without_dpkg_it_says_what_to_install() {
    let machine = machine(0, 100);
    fs::remove_file(machine.path().join("dpkg-query")).unwrap();
    setup(&machine).arg("flang").assert().stderr_eq(str![[r#"
warning: this system has no dpkg: install its own packages for flang-22, then check with `doctor`
...
"#]]);
}

#[test]
fn a_build_for_both_families_adds_rust_src_once() {
    let sysroot = tempfile::tempdir().unwrap();
    let bin = sysroot.path().join("bin");
    fs::create_dir(&bin).unwrap();
    let about = r"rustc 1.95.0\nrelease: 1.95.0\nLLVM version: 22.1.2\n";
    let rustc = format!(r#"case $1 in -vV) printf '{about}' ;; --print) pwd ;; *) exit 1 ;; esac"#);
    fake_tool(&bin, "rustc", &rustc);
    let core = "lib/rustlib/src/rust/library/core/src";
    let add = format!("echo added >> log; sleep 0.5; mkdir -p {core}; touch {core}/lib.rs");
    fake_tool(&bin, "rustup", &add);

    devicertl()
        .args(["build-devicertl", "--out-dir", "out"])
        .current_dir(sysroot.path())
        .env("PATH", format!("{}:/usr/bin:/bin", bin.display()))
        .env("DEVICERTL_CACHE_DIR", sysroot.path().join("cache"))
        .env_remove("RUSTC")
        .assert()
        .failure();
    assert_eq!(fs::read_to_string(sysroot.path().join("log")).unwrap(), "added\n");
}
