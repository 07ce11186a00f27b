//! Why a runtime cannot be installed or packed.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error("{} disagrees with its manifest; run `devicertl build-devicertl` again", .0.display())]
    Damaged(PathBuf),
    #[error("{} belongs to another runtime; add --force to replace it", .0.display())]
    Occupied(PathBuf),
    #[error(
        "the prefix has clang {version} ({}), whose bitcode and device ABI are not those of clang \
         22; choose the prefix of a clang 22",
        path.display()
    )]
    WrongClang { path: PathBuf, version: String },
    #[error("ldd finds no libLLVM for {}, so the archive cannot bring it", .0.display())]
    NoLlvm(PathBuf),
    #[error("the archive has to bring the licence of {0}, and no text of it was found")]
    NoLicence(String),
    #[error(
        "the licences in the tool's archive come from the sources that it was built from, and {} is \
         gone; run `cargo xtask dist` in a checkout, or add --runtime-only",
        .0.display()
    )]
    NoWorkspace(PathBuf),
}
