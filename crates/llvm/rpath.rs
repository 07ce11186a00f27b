//! The build script of every package that links to LLVM. Cargo does not pass link arguments on to
//! dependents, so each has to tell its own binaries and tests where libLLVM is.

pub fn main() {
    // A release archive carries the library in `lib`, beside `bin`.
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib:{}", folder());
    println!("cargo::rerun-if-env-changed=DEP_DEVICERTL_LLVM_FOLDER");
}

pub fn folder() -> String {
    let from = |package| std::env::var(format!("DEP_DEVICERTL_{package}_FOLDER"));
    from("LLVM").or_else(|_| from("REWRITE")).expect("the package depends on llvm or rewrite")
}
