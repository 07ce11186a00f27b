//! Packs the runtime's sources into the tool, so that it can build them outside a checkout.

#[path = "../llvm/rpath.rs"]
mod rpath;
#[path = "src/sources/tree.rs"]
mod tree;

use std::{env, fs, path::Path};

fn main() {
    rpath::main();
    let root = Path::new("../..");
    let files = tree::read(root).expect("the runtime's sources are readable");
    let packed = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("sources.rs");
    fs::write(packed, format!("{:?}", Vec::from_iter(files))).expect("OUT_DIR is writable");
    // `cargo xtask` reads the checkout's own files, so an edit to them need not recompile it.
    if env::var("PROFILE").as_deref() != Ok("debug") {
        for part in tree::PARTS {
            println!("cargo::rerun-if-changed={}", root.join(part).display());
        }
    }
}
