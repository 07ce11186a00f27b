//! Which files of a checkout make up the runtime. The build script shares this.

use std::{collections::BTreeMap, fs, io, path::Path};

pub const PARTS: [&str; 4] =
    ["devicertl/src", "crates/abi/src", "devicertl/exports.txt", "targets/shims"];

/// The text of each source, by its path from `root`.
pub fn read(root: &Path) -> io::Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for entry in PARTS.iter().flat_map(|part| walkdir::WalkDir::new(root.join(part))) {
        let path = entry?.into_path();
        let is_source =
            path.extension().is_some_and(|it| ["rs", "ll", "txt"].map(Some).contains(&it.to_str()));
        if is_source && path.is_file() {
            let name = path.strip_prefix(root).unwrap_or(&path).display().to_string();
            let text = fs::read_to_string(&path);
            files.insert(
                name.clone(),
                text.map_err(|cause| io::Error::other(format!("{name}: {cause}")))?,
            );
        }
    }
    Ok(files)
}
