//! Tar files that are equal for equal files, whoever packs them and whenever.

use std::{
    io::{self, Write},
    path::Path,
};

use tar::{Builder, HeaderMode};
use walkdir::WalkDir;

/// Packs the `parts` of `folder`, with all that is in them, and gives `output` back.
pub fn write_tar<W: Write>(folder: &Path, parts: &[&str], output: W) -> io::Result<W> {
    let mut builder = Builder::new(output);
    builder.mode(HeaderMode::Deterministic);
    builder.follow_symlinks(false);
    // Where a file has holes depends on the file system.
    builder.sparse(false);
    for entry in parts.iter().flat_map(|part| WalkDir::new(folder.join(part)).sort_by_file_name()) {
        let path = entry?.into_path();
        builder.append_path_with_name(&path, path.strip_prefix(folder).unwrap_or(&path))?;
    }
    builder.into_inner()
}
