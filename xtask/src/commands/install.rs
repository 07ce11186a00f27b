//! `install`: lays the runtime out so that a clang in a prefix finds it with no flags.

use std::{
    env,
    path::{self, Path, PathBuf},
    process::ExitCode,
};

use driver::{
    Observer,
    package::{Package, Prefix},
    toolchain::Vendors,
};
use serde_json::json;

use crate::{options::RuntimeArgs, ui::Ui};

const EXAMPLES: &str = "\
With DESTDIR set, the files go under that folder and name no path of this machine.

Examples:
  devicertl install --prefix /usr/lib/llvm-22       for Debian's clang-22
  DESTDIR=pkg devicertl install --prefix /opt/llvm  staged for a package";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that has, or will have, bin/clang
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
    #[command(flatten)]
    runtime: RuntimeArgs,
    /// Replace another device runtime in the prefix, such as LLVM's
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, ui: &Ui) -> anyhow::Result<ExitCode> {
    let observer = Observer(&|event| ui.observe(event));
    let prefix = path::absolute(args.prefix)?;
    let (path, vendors) = match env::var_os("DESTDIR").filter(|folder| !folder.is_empty()) {
        Some(stage) => (Path::new(&stage).join(prefix.strip_prefix("/")?), Vendors::default()),
        None => (prefix, Vendors::find()),
    };
    let package = Package::read(&args.runtime.folder(observer)?, vendors)?;
    let prefix = Prefix { path: &path, force: args.force };
    prefix.install(&package, observer)?;

    let runtime = prefix.runtime();
    let (runtime, bin) = (runtime.path().display(), path.join("bin"));
    ui.status("Installed", format_args!("{runtime}, where a clang in {} finds it", bin.display()));
    ui.event("installed", json!({ "runtime": runtime.to_string() }));
    Ok(ExitCode::SUCCESS)
}
