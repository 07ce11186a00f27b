//! The files that `--config` takes to make clang and flang use a runtime folder.

use std::path::Path;

use targets::Family;

use crate::{Error, Result, toolchain::Vendors};

/// `clang.cfg`. With `Vendors::default()`, it names no path of this machine.
pub fn clang(families: &[Family], vendors: &Vendors) -> Result<String> {
    let mut lines = library_folders("clang", families);
    if families.contains(&Family::Nvptx) {
        // Otherwise each NVPTX object gets a private copy of the runtime, and one without a kernel
        // never sets up its team state. Clang insists on finding the bitcode either way.
        lines.push("-foffload-lto".into());
        lines.push(format!("--libomptarget-nvptx-bc-path=<CFGDIR>/{}", Family::Nvptx.triple()));
        lines.extend(option("--cuda-path=", vendors.cuda.as_deref())?);
    }
    if families.contains(&Family::Amdgpu) {
        lines.extend(option("--rocm-device-lib-path=", vendors.rocm_device_libs.as_deref())?);
    }
    Ok(lines.join("\n") + "\n")
}

/// `flang.cfg`. Flang lacks some of clang's options, so its linker is told where CUDA is.
pub fn flang(families: &[Family], vendors: &Vendors) -> Result<String> {
    let mut lines = library_folders("flang", families);
    if families.contains(&Family::Nvptx) {
        lines.push("# For NVIDIA, flang also needs CUDA's bin folder in PATH.".into());
        lines.extend(option("-Xlinker --cuda-path=", vendors.cuda.as_deref())?);
    }
    if families.contains(&Family::Amdgpu) {
        lines.extend(option("--rocm-device-lib-path=", vendors.rocm_device_libs.as_deref())?);
    }
    Ok(lines.join("\n") + "\n")
}

fn library_folders(compiler: &str, families: &[Family]) -> Vec<String> {
    let heading = format!(
        "# Written by devicertl: {compiler} -fopenmp --offload-arch=ARCH --config=THIS_FILE"
    );
    // A plain -L never reaches the device link.
    let folders = families
        .iter()
        .map(|family| format!("-Xoffload-linker-{0} -L<CFGDIR>/{0}", family.triple()));
    [heading].into_iter().chain(folders).collect()
}

/// `prefix` and a path, escaped so that it is read back as the same one word.
pub fn option(prefix: &str, path: Option<&Path>) -> Result<Option<String>> {
    let Some(path) = path else { return Ok(None) };
    let text =
        path.to_str().filter(|text| !text.contains(['\n', '\r']) && !text.contains("<CFGDIR>"));
    let mut line = prefix.to_owned();
    for letter in text.ok_or_else(|| Error::UnwritablePath(path.into()))?.chars() {
        if letter.is_ascii_whitespace() || matches!(letter, '\\' | '"' | '\'') {
            line.push('\\');
        }
        line.push(letter);
    }
    Ok(Some(line))
}
