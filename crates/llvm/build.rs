//! Links to the LLVM that ships with rustc, so that building the runtime needs nothing else.
//! With the `system-llvm` feature, links to the one that `$LLVM_CONFIG` describes.

use std::{env, ffi::OsString, process::Command};

fn main() {
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    let (folder, library) = if env::var_os("CARGO_FEATURE_SYSTEM_LLVM").is_some() {
        let llvm_config = env::var_os("LLVM_CONFIG").unwrap_or("llvm-config-22".into());
        let version = ask(&llvm_config, "--version");
        assert!(version.starts_with("22."), "$LLVM_CONFIG must be of LLVM 22, not {version}");
        (ask(&llvm_config, "--libdir"), "LLVM-22")
    } else {
        let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
        (format!("{}/lib", ask(&rustc, "--print=sysroot")), "LLVM-22-rust-1.95.0-stable")
    };
    assert!(
        std::fs::exists(format!("{folder}/lib{library}.so")).unwrap_or(false),
        "{folder} has no lib{library}.so: build with rustup's Rust 1.95.0 (`cargo +1.95.0`), \
         or with `--features system-llvm` and LLVM 22"
    );
    println!("cargo::rustc-link-search=native={folder}");
    println!("cargo::rustc-link-lib=dylib={library}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    println!("cargo::metadata=folder={folder}");
}

fn ask(tool: &OsString, question: &str) -> String {
    let answer = Command::new(tool).arg(question).output();
    let answer = answer.unwrap_or_else(|error| panic!("cannot run {}: {error}", tool.display()));
    String::from_utf8_lossy(&answer.stdout).trim().to_owned()
}
