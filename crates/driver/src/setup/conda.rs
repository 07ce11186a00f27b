//! conda-forge's packages, through the conda project's own library, py-rattler. It comes from pip,
//! into a virtual environment that is thrown away, so the user needs no conda.

use std::path::Path;

use fs_err::{self as fs, os::unix::fs::symlink};
use xshell::{Shell, cmd};

use super::{installer::run_shown, parts::Kit};
use crate::{Observer, Result, SetupError};

/// What [`install`] itself needs.
pub const DEBIAN_PACKAGES: [&str; 2] = ["ca-certificates", "python3-venv"];

pub fn install(shell: &Shell, kits: &[&Kit], home: &Path, observer: Observer<'_>) -> Result<()> {
    if kits.is_empty() {
        return Ok(());
    }
    fs::create_dir_all(home).map_err(SetupError::Home)?;
    let lock = fs::File::create(home.join("setup.lock")).map_err(SetupError::Home)?;
    lock.lock()?;
    // A fixed name, so that the next run clears up after one that was killed.
    let staging = home.join("setup.tmp");
    shell.remove_path(&staging)?;
    let installed = install_through(shell, kits, &staging, home, observer);
    shell.remove_path(&staging)?;
    installed
}

/// Makes each kit in `staging`, and moves it to `home` once it is whole.
fn install_through(
    shell: &Shell,
    kits: &[&Kit],
    staging: &Path,
    home: &Path,
    observer: Observer<'_>,
) -> Result<()> {
    let (script, requirements) = (staging.join("install.py"), staging.join("requirements.txt"));
    shell.write_file(&script, include_str!("conda_install.py"))?;
    shell.write_file(&requirements, include_str!("requirements.txt"))?;
    let (venv, cache) = (staging.join("venv"), staging.join("cache"));
    let python = venv.join("bin/python");
    let run = |command| run_shown(command, observer).map_err(SetupError::Conda);
    run(cmd!(shell, "python3 -m venv {venv}"))?;
    run(cmd!(shell, "{python} -m pip install --quiet --requirement {requirements}"))?;

    for kit in kits {
        let (staged, folder) = (staging.join(kit.folder), home.join(kit.folder));
        let (specs, no_deps) = (kit.specs, (!kit.with_dependencies).then_some("--no-deps"));
        let fetch = cmd!(shell, "{python} {script} {no_deps...} {cache} {staged} {specs...}");
        run(fetch)?;
        // clang looks for CUDA's headers at the top, and conda keeps them under the host's name.
        if let Some(Ok(host)) = fs::read_dir(staged.join("targets")).into_iter().flatten().next() {
            let headers = Path::new("targets").join(host.file_name()).join("include");
            symlink(headers, staged.join("include"))?;
        }
        if !kit.is_whole(staging) {
            return Err(SetupError::Incomplete(specs).into());
        }
        shell.remove_path(&folder)?;
        fs::rename(&staged, &folder)?;
        observer.status("Installed", folder.display());
    }
    Ok(())
}
