//! Makes a program find the stand-in drivers.

use std::{env, fs, io, os::unix, path::Path, process::Command};

const STAND_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stand-in.so"));

/// Puts the drivers in `folder`, and sets what libomptarget needs to work with them.
pub fn install(folder: &Path, command: &mut Command) -> io::Result<()> {
    fs::write(folder.join("libcuda.so"), STAND_IN)?;
    unix::fs::symlink("libcuda.so", folder.join("libhsa-runtime64.so"))?;
    let inherited = env::var_os("LD_LIBRARY_PATH").filter(|paths| !paths.is_empty());
    let paths = [folder.to_owned()].into_iter().chain(inherited.iter().flat_map(env::split_paths));
    command.env("LD_LIBRARY_PATH", env::join_paths(paths).map_err(io::Error::other)?);
    Ok(())
}
