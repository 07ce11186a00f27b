#[path = "../llvm/rpath.rs"]
mod rpath;

fn main() {
    rpath::main();
    println!("cargo::metadata=folder={}", rpath::folder());
}
