//! Flang 22 has no `-foffload-lto`, and always turns NVPTX code into machine code as it compiles.
//! These are the steps that its driver would take if it had that flag.

use std::{
    env,
    path::{Path, PathBuf},
};

use targets::Arch;
use xshell::{Shell, cmd};

use crate::{
    Observer, Result,
    toolchain::{Clang, Vendors},
};

/// A shell in which flang finds CUDA, for which it has no option.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let cuda = Vendors::find().cuda.map(|prefix| prefix.join("bin"));
    let path = env::join_paths(cuda.into_iter().chain(env::split_paths(&inherited)));
    shell.set_var("PATH", path.unwrap_or(inherited));
    Ok(shell)
}

/// Compiles a source to an object in `folder` whose device code is still bitcode.
pub fn compile_for_lto(
    source: &Path,
    arch: Arch,
    flags: &[String],
    folder: &Path,
    observer: Observer<'_>,
) -> Result<PathBuf> {
    let (shell, clang, name, triple) = (shell()?, Clang::find()?, arch.name, arch.family.triple());
    let (flang, packager) = (clang.tool("flang")?, clang.tool("llvm-offload-binary")?);
    let [bitcode, package, object] =
        ["device.bc", "device.out", "host.o"].map(|it| folder.join(it));
    let compile = || {
        cmd!(shell, "{flang} -c -fopenmp --offload-arch={name} -Qunused-arguments {flags...}")
            .arg("-module-dir")
            .args([folder, source])
    };
    observer.run(compile().args(["--offload-device-only", "-emit-llvm", "-o"]).arg(&bitcode))?;
    let image = format!("--image=file=device.bc,triple={triple},arch={name},kind=openmp");
    {
        // The packager splits its option at commas, which the folder's name may have.
        let _inside = shell.push_dir(folder);
        observer.run(cmd!(shell, "{packager} {image} -o {package}"))?;
    }
    let embed = format!("-fembed-offload-object={}", package.display());
    observer.run(compile().args(["--offload-host-only", "-Xflang", &embed, "-o"]).arg(&object))?;
    Ok(object)
}
