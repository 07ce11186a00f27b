//! The build script of every package that depends on `llvm`. Cargo does not pass link arguments on
//! to dependents, so each has to tell its own binaries and tests where libLLVM is.

pub fn main() {
    let folder = std::env::var("DEP_DEVICERTL_LLVM_FOLDER").expect("the package depends on llvm");
    // A release archive carries the library in `lib`, beside `bin`.
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib:{folder}");
    println!("cargo::rerun-if-env-changed=DEP_DEVICERTL_LLVM_FOLDER");
}
