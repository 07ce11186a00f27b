//! From generated code to an image that a driver can load.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use fs_err as fs;
use pipeline_config::{OptLevel, Plan};
use targets::Family;
use xshell::{Shell, cmd};

use super::{Link, job::Outcome};
use crate::{
    Observer, Result,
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
                let text = fs::read(code)?;
                let ptx = with_plain_paths(&String::from_utf8_lossy(&text));
                let (ptxas, level) = (self.cuda_tool("ptxas")?, ptxas_level(plan, &ptx));
                let ptxas = cmd!(shell, "{ptxas} -m64 -O{level} -arch {arch} {code}");
                // A whole program needs fewer registers than relocatable code, but only nvlink tells
                // a recursive kernel's stack from a known one. And ptxas copies a whole program's functions
                // for each kernel, which for code at `-O0` can take thirty times as long.
                let is_whole = objects.is_empty() && rest.is_empty();
                if is_whole && !outcome.may_recurse && !outcome.is_unoptimized {
                    fs::write(code, with_shared_memory_packed(&ptx))?;
                    observer.run(ptxas.arg("-o").arg(&image))?;
                } else {
                    fs::write(code, &ptx)?;
                    let (nvlink, cubin) = (self.cuda_tool("nvlink")?, folder.join("linked.cubin"));
                    observer.run(ptxas.args(["-c", "-o"]).arg(&cubin))?;
                    // nvlink takes a `.o` file for a host object.
                    let renamed = objects.iter().map(|object| {
                        let renamed = object.with_extension("cubin");
                        fs::rename(object, &renamed).map(|()| renamed)
                    });
                    let objects = renamed.collect::<Result<Vec<_>, _>>()?;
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

fn ptxas_level(plan: &Plan, ptx: &str) -> &'static str {
    let target = ptx.lines().find(|line| line.starts_with(".target"));
    match plan.link.stage.opt_level {
        // ptxas refuses to optimize code that has full debug information.
        _ if target.is_some_and(|line| line.ends_with("debug")) => "0",
        OptLevel::Os | OptLevel::Oz => "2",
        level => level.suffix(),
    }
}

/// ptxas ends the path of a source at a quotation mark, even an escaped one.
fn with_plain_paths(ptx: &str) -> String {
    let plain = |line: &str| match line.trim_start().starts_with(".file") {
        true => line.replace("\\\"", "\\042"),
        false => line.into(),
    };
    ptx.split_inclusive('\n').map(plain).collect()
}

/// Sorts each run of shared variables by alignment, as nvlink does and ptxas does not.
fn with_shared_memory_packed(ptx: &str) -> String {
    let alignment = |line: &str| {
        let declaration = line.trim_start().strip_prefix(".shared .align ")?;
        declaration.split(' ').next()?.parse::<u32>().ok()
    };
    let is_movable = |line: &str| alignment(line).is_some() || line.trim_start().starts_with("//");
    let mut lines: Vec<_> = ptx.lines().collect();
    for run in lines.chunk_by_mut(|first, second| is_movable(first) && is_movable(second)) {
        run.sort_by_key(|line| Reverse(alignment(line)));
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn shared_variables_are_sorted_within_their_kernel() {
        let ptx = "{\n.shared .align 4 a;\n// b\n.shared .align 16 b;\n}\n.shared .align 32 c;\n";
        let packed =
            "{\n.shared .align 16 b;\n.shared .align 4 a;\n// b\n}\n.shared .align 32 c;\n";
        assert_eq!(super::with_shared_memory_packed(ptx), packed);
    }
}
