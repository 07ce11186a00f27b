//! `doctor`, on this machine and on made-up ones.

use std::fs;

use snapbox::{cmd::Command, str};
use tempfile::TempDir;

use crate::support::{devicertl, fake_clang, fake_tool};

fn doctor(clang: &TempDir) -> Command {
    devicertl().arg("doctor").env("DEVICERTL_CLANG", clang.path().join("clang"))
}

#[test]
fn a_machine_that_is_set_up_has_no_problem() {
    devicertl().arg("doctor").assert().success().stdout_eq(str![[r#"
ok       rust          1.95.[..], LLVM 22.[..]
ok       clang         22.[..]
ok       lld           22.[..]
ok       libomp        /[..]libomp.so
ok       libomptarget  /[..]libomptarget.so
ok       flang         22.[..]
ok       rocm          /[..]bitcode
ok       ptxas         1[..]/bin/ptxas
[..] gpu [..]

"#]]);
}

#[test]
fn another_clang_is_refused_with_the_reason() {
    doctor(&fake_clang("23.1.0", "")).args(["--target", "amdgpu"]).assert().code(1).stdout_eq(str![[r#"
ok       rust [..]
problem  clang         [..] is clang 23.1.0, but bitcode and the device ABI change with each major version[..]`devicertl setup clang`[..]
ok       rocm [..]

"#]]);
}

#[test]
fn each_problem_has_its_fix() {
    let clang = fake_clang("22.1.0", "gfx90a:xnack- sm_90 gfx90a");
    let folder = clang.path();
    fake_tool(folder, "ld.lld", "echo LLD 14.0.6");
    fs::create_dir_all(folder.join("amdgcn/bitcode")).unwrap();
    fs::write(folder.join("amdgcn/bitcode/ocml.bc"), "").unwrap();
    fs::create_dir(folder.join("bin")).unwrap();
    fake_tool(&folder.join("bin"), "ptxas", "");
    let broken = doctor(&clang).env("ROCM_PATH", folder).env("CUDA_PATH", folder);
    broken.env("RUSTC", folder.join("rustc")).assert().code(1).stdout_eq(str![[r#"
problem  rust          cannot run [..]`rustup toolchain install 1.95.0 --component rust-src`
problem  clang         [..]/clang-linker-wrapper is missing; run `devicertl setup clang`
problem  lld           [..]/ld.lld is version 14.0.6; replace it with that of LLVM 22
problem  libomp        clang cannot find libomp.so; run `devicertl setup clang`
problem  libomptarget  clang cannot find libomptarget.so; run `devicertl setup clang`
absent   flang         [..]/flang is missing; run `devicertl setup flang`
problem  rocm          [..]/ockl.bc is missing; run `devicertl setup rocm`, or set ROCM_PATH
problem  ptxas         [..]/bin/nvlink is missing; run `devicertl setup cuda`, or set CUDA_PATH
ok       gpu           gfx90a, sm_90

"#]]);
}

#[test]
fn json_has_one_object_a_check() {
    doctor(&fake_clang("22.1.0", "")).args(["--message-format", "json"]).assert().stdout_eq(str![
        [r#"
{"reason":"check","name":"rust","status":"ok","message":"[..]"}
...
{"reason":"check","name":"gpu","status":"absent","message":"none found; `devicertl run` simulates one"}

"#]
    ]);
}
