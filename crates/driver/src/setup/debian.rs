//! Debian's packages, through dpkg and apt-get.

use std::collections::BTreeSet;

use xshell::{Shell, cmd};

use super::installer::run_shown;
use crate::{Observer, Result, SetupError};

/// Those of `packages` that are not installed.
pub fn missing<'a>(
    shell: &Shell,
    mut packages: BTreeSet<&'a str>,
    observer: Observer<'_>,
) -> Vec<&'a str> {
    if packages.is_empty() {
        return Vec::new();
    }
    let (format, names) = ("--showformat=${db:Status-Status} ${Package}\n", &packages);
    // It fails for a package that it has never heard of, and still lists the others.
    let Ok(listing) = cmd!(shell, "dpkg-query --show {format} {names...}").ignore_status().output()
    else {
        observer.warn(format!(
            "this system has no dpkg: install its own packages for {}, then check with `doctor`",
            Vec::from_iter(packages).join(" ")
        ));
        return Vec::new();
    };
    let listing = String::from_utf8_lossy(&listing.stdout);
    for name in listing.lines().filter_map(|line| line.strip_prefix("installed ")) {
        packages.remove(name);
    }
    Vec::from_iter(packages)
}

pub fn install(shell: &Shell, packages: &[&'static str], observer: Observer<'_>) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    let is_root = cmd!(shell, "id -u").read()? == "0";
    let apt_get = || {
        let env = if is_root { cmd!(shell, "env") } else { cmd!(shell, "sudo env") };
        // A machine that has just started is often busy with its own updates.
        env.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-oDPkg::Lock::Timeout=300"])
    };
    // One unreachable source of other software fails the update, and need not stop the install.
    if let Err(error) = run_shown(apt_get().arg("update"), observer) {
        observer.warn(error.to_string());
    }
    let install = apt_get().args(["install", "--yes", "--no-install-recommends"]).args(packages);
    let failure = |cause| SetupError::Debian { packages: packages.into(), cause }.into();
    run_shown(install, observer).map_err(failure)
}
