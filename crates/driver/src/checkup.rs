//! Checks each tool that building, linking and running need. A failed check names one fix.

use std::path::{Path, PathBuf};

use serde::Serialize;
use targets::Family;
use xshell::{Shell, cmd};

use crate::{
    gpus,
    toolchain::{Clang, LLVM_MAJOR, RUST_RELEASE, Rust, Vendors},
};

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    /// What was found, or else the cause and the fix.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Something that most users can do without is missing.
    Absent,
    Problem,
}

type Finding = Result<String, String>;

impl Check {
    fn new(name: &'static str, otherwise: Status, finding: Finding) -> Self {
        match finding {
            Ok(message) => Self { name, status: Status::Ok, message },
            Err(message) => Self { name, status: otherwise, message },
        }
    }
}

/// Checks what programs for `families` need.
pub fn run(families: &[Family]) -> Vec<Check> {
    let needed = |name, finding| Check::new(name, Status::Problem, finding);
    let optional = |name, finding| Check::new(name, Status::Absent, finding);
    let (clang, vendors) = (Clang::find(), Vendors::find());

    let mut checks = vec![needed("rust", rust())];
    // Without clang, the tools beside it would only repeat its fix.
    match &clang {
        Ok(clang) => checks.extend([
            needed("clang", clang_driver(clang)),
            needed("lld", llvm_tool(clang, "ld.lld")),
            needed("libomp", host_library(clang, "libomp.so")),
            needed("libomptarget", host_library(clang, "libomptarget.so")),
            optional("flang", llvm_tool(clang, "flang")),
        ]),
        Err(problem) => checks.push(needed("clang", Err(problem.to_string()))),
    }
    checks.extend(families.iter().map(|family| match family {
        Family::Amdgpu => needed("rocm", rocm(&vendors)),
        Family::Nvptx => needed("ptxas", cuda(&vendors)),
    }));
    checks.extend(clang.iter().map(|clang| optional("gpu", gpu(clang))));
    checks
}

fn rust() -> Finding {
    let rust = Rust::find().map_err(|error| error.to_string())?;
    if !rust.core_source().is_file() {
        let fix = format!("rustup component add rust-src --toolchain {RUST_RELEASE}");
        return Err(format!("the source of `core` is missing; run `{fix}`"));
    }
    Ok(format!("{}, LLVM {}", rust.version, rust.llvm_version))
}

fn clang_driver(clang: &Clang) -> Finding {
    llvm_tool(clang, "clang-linker-wrapper")?;
    Ok(format!("{} in {}", clang.version, clang.bin.display()))
}

/// A tool beside clang, which has to be of the same major version.
fn llvm_tool(clang: &Clang, name: &str) -> Finding {
    let tool = clang.tool(name).map_err(|problem| problem.to_string())?;
    let about = output_of(&tool, &["--version"])?;
    let version = about.split_whitespace().find(|word| word.starts_with(char::is_numeric));
    let (tool, version) = (tool.display(), version.unwrap_or("unknown"));
    if version.starts_with(&format!("{LLVM_MAJOR}.")) {
        Ok(format!("{version} at {tool}"))
    } else {
        Err(format!("{tool} is version {version}; replace it with that of LLVM {LLVM_MAJOR}"))
    }
}

fn host_library(clang: &Clang, name: &str) -> Finding {
    // An OpenMP link also searches the `lib` beside clang's `bin`.
    let lib = format!("-B{}", clang.bin.with_file_name("lib").display());
    let found = output_of(&clang.bin.join("clang"), &[&lib, &format!("-print-file-name={name}")])?;
    if Path::new(&found).is_absolute() {
        Ok(found)
    } else {
        Err(format!("clang cannot find {name}; run `devicertl setup clang`"))
    }
}

fn rocm(vendors: &Vendors) -> Finding {
    let fix = "run `devicertl setup rocm`, or set ROCM_PATH";
    let folder = vendors.rocm_device_libs.as_ref();
    let folder = folder.ok_or(format!("cannot find the ROCm device libraries; {fix}"))?;
    // clang 22 makes version 6 code objects, which older releases know nothing of.
    require(folder, &["ockl.bc", "oclc_abi_version_600.bc"], fix)?;
    Ok(folder.display().to_string())
}

fn cuda(vendors: &Vendors) -> Finding {
    let ptxas = vendors.cuda_tool("ptxas").map_err(|problem| problem.to_string())?;
    let prefix = PathBuf::from_iter(&vendors.cuda);
    let files = ["bin/nvlink", "include/cuda.h", "nvvm/libdevice/libdevice.10.bc"];
    require(&prefix, &files, "run `devicertl setup cuda`, or set CUDA_PATH")?;
    let about = output_of(&ptxas, &["--version"])?;
    let release = about.split_once("release ").and_then(|(_, rest)| rest.split(',').next());
    Ok(format!("{} at {}", release.unwrap_or("unknown"), ptxas.display()))
}

fn gpu(clang: &Clang) -> Finding {
    let found = gpus::installed(clang).map_err(|error| error.to_string())?;
    if found.is_empty() {
        return Err("none found; `devicertl run` simulates one".into());
    }
    Ok(Vec::from_iter(found.iter().map(|arch| arch.name)).join(", "))
}

fn require(folder: &Path, files: &[&str], fix: &str) -> Result<(), String> {
    let missing = files.iter().map(|file| folder.join(file)).find(|file| !file.is_file());
    missing.map_or(Ok(()), |file| Err(format!("{} is missing; {fix}", file.display())))
}

fn output_of(tool: &Path, args: &[&str]) -> Finding {
    let output = Shell::new().and_then(|sh| cmd!(sh, "{tool} {args...}").ignore_stderr().read());
    output.map_err(|error| format!("{error}; install that tool again"))
}
