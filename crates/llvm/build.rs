//! Links to the LLVM that ships with rustc, so that building the runtime needs nothing else.

use std::{env, process::Command};

fn main() {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let sysroot = Command::new(rustc).args(["--print", "sysroot"]).output().expect("rustc runs");
    let lib = format!("{}/lib", String::from_utf8_lossy(&sysroot.stdout).trim());
    println!("cargo::rustc-link-search=native={lib}");
    println!("cargo::rustc-link-lib=dylib=LLVM-22-rust-1.95.0-stable");
    println!("cargo::rerun-if-changed=build.rs");
}
