//! Makes a program find the stand-in drivers.

use std::{env, ffi::OsString, fs, io, os::unix, path::Path, process::Command};

use abi::environment::LaunchEnvironment;

const STAND_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stand-in.so"));

/// It is preloaded by this name alone, as `LD_PRELOAD` cannot hold a path with a space.
const LIBRARY: &str = "libdevicertl-stand-in.so";

/// Puts the drivers in `folder`, and sets what libomptarget needs to work with them.
pub fn install(folder: &Path, command: &mut Command) -> io::Result<()> {
    fs::write(folder.join(LIBRARY), STAND_IN)?;
    for driver in ["libcuda.so", "libhsa-runtime64.so"] {
        unix::fs::symlink(LIBRARY, folder.join(driver))?;
    }
    let folder = env::join_paths([folder]).map_err(io::Error::other)?;
    command
        .env("LD_LIBRARY_PATH", joined([Some(folder), env::var_os("LD_LIBRARY_PATH")]))
        .env("LD_PRELOAD", joined([env::var_os("LD_PRELOAD"), Some(LIBRARY.into())]))
        // AddressSanitizer's shared library would refuse to come after it.
        .env(
            "ASAN_OPTIONS",
            joined([Some("verify_asan_link_order=0".into()), env::var_os("ASAN_OPTIONS")]),
        )
        // A copy through a staging buffer hides which of the host's memory it is for. A launch's
        // environment still needs one: libomptarget would free it before a direct copy.
        .env(
            "LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES",
            (size_of::<LaunchEnvironment<u32>>() + 1).to_string(),
        );
    Ok(())
}

fn joined(parts: [Option<OsString>; 2]) -> OsString {
    Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join(":".as_ref())
}
