//! conda-forge's packages, through the conda project's own library, py-rattler. It comes from pip,
//! into a virtual environment that is thrown away, so the user needs no conda.

use std::{fs, os::unix::fs::symlink, path::Path};

use anyhow::{Context, ensure};
use xshell::{Shell, cmd};

use super::{parts::Kit, run_shown};
use crate::ui::Ui;

/// What [`install`] itself needs.
pub const DEBIAN_PACKAGES: [&str; 2] = ["ca-certificates", "python3-venv"];

pub fn install(shell: &Shell, kits: &[&Kit], home: &Path, ui: &Ui) -> anyhow::Result<()> {
    if kits.is_empty() {
        return Ok(());
    }
    let cannot_write = || format!("cannot write to {}; set DEVICERTL_HOME", home.display());
    fs::create_dir_all(home).with_context(cannot_write)?;
    let lock = fs::File::create(home.join("setup.lock")).with_context(cannot_write)?;
    lock.lock()?;
    // A fixed name, so that the next run clears up after one that was killed.
    let staging = home.join("setup.tmp");
    shell.remove_path(&staging)?;
    let installed = install_through(shell, kits, &staging, home, ui);
    shell.remove_path(&staging)?;
    installed
}

/// Makes each kit in `staging`, and moves it to `home` once it is whole.
fn install_through(
    shell: &Shell,
    kits: &[&Kit],
    staging: &Path,
    home: &Path,
    ui: &Ui,
) -> anyhow::Result<()> {
    let (script, requirements) = (staging.join("install.py"), staging.join("requirements.txt"));
    shell.write_file(&script, include_str!("conda_install.py"))?;
    shell.write_file(&requirements, include_str!("requirements.txt"))?;
    let (venv, cache) = (staging.join("venv"), staging.join("cache"));
    let python = venv.join("bin/python");
    run_shown(cmd!(shell, "python3 -m venv {venv}"), ui)?;
    run_shown(cmd!(shell, "{python} -m pip install --quiet --requirement {requirements}"), ui)?;

    for kit in kits {
        let (staged, folder) = (staging.join(kit.folder), home.join(kit.folder));
        let (specs, no_deps) = (kit.specs, (!kit.with_dependencies).then_some("--no-deps"));
        let fetch = cmd!(shell, "{python} {script} {no_deps...} {cache} {staged} {specs...}");
        run_shown(fetch, ui).context("cannot install from conda-forge")?;
        // clang looks for CUDA's headers at the top, and conda keeps them under the host's name.
        if let Some(Ok(host)) = fs::read_dir(staged.join("targets")).into_iter().flatten().next() {
            let headers = Path::new("targets").join(host.file_name()).join("include");
            symlink(headers, staged.join("include"))?;
        }
        ensure!(kit.is_whole(staging), "files are missing from {}", specs.join(" "));
        shell.remove_path(&folder)?;
        fs::rename(&staged, &folder)?;
        ui.status("Installed", folder.display());
    }
    Ok(())
}
