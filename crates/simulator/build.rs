//! Builds the stand-in drivers as a shared library for the tool to carry, since `cargo install`
//! installs only executables.

use std::{env, path::Path, process::Command};

#[path = "../llvm/rpath.rs"]
mod rpath;

fn main() {
    rpath::main();
    let variable = |name| env::var_os(name).expect("cargo sets it");
    let status = Command::new(variable("RUSTC"))
        .args(["--edition=2024", "--crate-type=cdylib", "--crate-name=stand_in"])
        .args([
            "-Copt-level=1",
            "-Cpanic=abort",
            "-Cstrip=symbols",
            "stand-in/src/lib.rs",
            "--target",
        ])
        .arg(variable("TARGET"))
        .arg("-o")
        .arg(Path::new(&variable("OUT_DIR")).join("stand-in.so"))
        .status()
        .expect("rustc runs");
    assert!(status.success(), "the stand-in drivers did not compile");
    println!("cargo::rerun-if-changed=stand-in/src");
}
