//! The versions of the compilers that this release works with.

/// The release of Rust whose LLVM the tool links to, as in `rust-toolchain.toml`.
pub const RUST_RELEASE: &str = "1.95.0";
/// The one major version of LLVM and clang whose bitcode and device ABI the runtime has.
pub const LLVM_MAJOR: u32 = 22;
