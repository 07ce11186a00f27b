//! From generated code to an image that a driver can load.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pipeline_config::{OptLevel, Plan};
use targets::Family;
use xshell::{Shell, cmd};

use super::{Link, job::Outcome};
use crate::{
    IoContext, Observer, Result,
    toolchain::{Clang, Vendors},
};

/// The folders of the vendors' linkers. One that is not given is looked for when it is needed.
#[derive(Debug, Clone, Default)]
pub struct Linkers {
    /// The folder with `ld.lld`.
    pub llvm_bin: Option<PathBuf>,
    /// The folder with `ptxas` and `nvlink`.
    pub cuda_bin: Option<PathBuf>,
}

impl Linkers {
    /// Writes the image in `folder`, and returns its path.
    pub(super) fn make_image(
        &self,
        link: &Link,
        plan: &Plan,
        outcome: &Outcome,
        folder: &Path,
        observer: Observer<'_>,
    ) -> Result<PathBuf> {
        let (shell, image) = (Shell::new()?, folder.join("image"));
        let (code, objects, rest) = (&outcome.code, &outcome.objects, &link.linker_args);
        let arch = link.arch.name;
        match link.arch.family {
            Family::Amdgpu => {
                let lld = self.llvm_tool("ld.lld")?;
                let flags = ["-shared", "--no-undefined"];
                observer.run(cmd!(
                    shell,
                    "{lld} {flags...} {code} {objects...} {rest...} -o {image}"
                ))?;
            }
            Family::Nvptx => {
                let (ptxas, level) = (self.cuda_tool("ptxas")?, ptxas_level(plan, code)?);
                let ptxas = cmd!(shell, "{ptxas} -m64 -O{level} -arch {arch} {code}");
                if objects.is_empty() && rest.is_empty() {
                    observer.run(ptxas.arg("-o").arg(&image))?;
                } else {
                    let (nvlink, cubin) = (self.cuda_tool("nvlink")?, folder.join("linked.cubin"));
                    observer.run(ptxas.args(["-c", "-o"]).arg(&cubin))?;
                    // nvlink takes a `.o` file for a host object.
                    let renamed = objects.iter().map(|object| {
                        let renamed = object.with_extension("cubin");
                        fs::rename(object, &renamed).cannot("rename", object).map(|()| renamed)
                    });
                    let objects = renamed.collect::<Result<Vec<_>>>()?;
                    let nvlink =
                        cmd!(shell, "{nvlink} -arch {arch} {cubin} {objects...} {rest...}");
                    observer.run(nvlink.arg("-o").arg(&image))?;
                }
            }
        }
        Ok(image)
    }

    fn llvm_tool(&self, name: &str) -> Result<PathBuf> {
        Ok(match &self.llvm_bin {
            Some(bin) => Clang { bin: bin.clone(), version: String::new() }.tool(name)?,
            None => Clang::find()?.tool(name)?,
        })
    }

    fn cuda_tool(&self, name: &str) -> Result<PathBuf> {
        let given = self.cuda_bin.as_ref().map(|bin| bin.join(name)).filter(|tool| tool.is_file());
        Ok(given.map_or_else(|| Vendors::find().cuda_tool(name), Ok)?)
    }
}

fn ptxas_level(plan: &Plan, ptx: &Path) -> Result<&'static str> {
    let text = fs::read(ptx).cannot("read", ptx)?;
    let target = text.split(|&byte| byte == b'\n').find(|line| line.starts_with(b".target"));
    Ok(match plan.link.stage.opt_level {
        // ptxas refuses to optimize code that has full debug information.
        _ if target.is_some_and(|line| line.ends_with(b"debug")) => "0",
        OptLevel::Os | OptLevel::Oz => "2",
        level => level.suffix(),
    })
}
