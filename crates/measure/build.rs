//! `include_dir!` notices a changed example, and not a new one.

fn main() {
    for folder in ["kernels", "idioms", "cases"] {
        println!("cargo::rerun-if-changed=../../examples/{folder}");
    }
}
