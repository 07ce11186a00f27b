//! Finds the tools that the stages and users' programs need.

use std::{
    env,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use targets::Family;
use xshell::{Shell, cmd};

pub use crate::versions::{LLVM_MAJOR, RUST_RELEASE};
use crate::{Observer, Result, ToolchainError, files};

/// Where `setup` installs tools: `$DEVICERTL_HOME`, or `devicertl` in the user's data folder.
pub fn home() -> Result<PathBuf, ToolchainError> {
    own_folder("DEVICERTL_HOME", |folders| folders.data_dir())
}

/// `$DEVICERTL_CACHE_DIR`, or `devicertl` in the user's cache folder.
pub fn cache_folder() -> Result<PathBuf, ToolchainError> {
    own_folder("DEVICERTL_CACHE_DIR", |folders| folders.cache_dir())
}

fn own_folder(
    variable: &str,
    parent: fn(etcetera::base_strategy::Xdg) -> PathBuf,
) -> Result<PathBuf, ToolchainError> {
    let standard = || Some(parent(etcetera::base_strategy::Xdg::new().ok()?).join("devicertl"));
    path_variable(variable).or_else(standard).ok_or(ToolchainError::NoHome)
}

fn path_variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(name)?).ok()
}

/// The file of this very tool, which also serves as a stage's worker and as clang's linkers.
pub fn own_path() -> Result<PathBuf, ToolchainError> {
    env::current_exe().map_err(ToolchainError::NoOwnPath)
}

/// The Rust that compiles the runtime.
#[derive(Debug, Clone)]
pub struct Rust {
    pub sysroot: PathBuf,
    /// As `rustc --version` gives it, less the word `rustc`.
    pub version: String,
    pub llvm_version: String,
}

impl Rust {
    /// `$RUSTC`, or else rustup's copy of the right release whatever the default is, or else `rustc`.
    pub fn find() -> Result<Self> {
        let shell = Shell::new()?;
        let chosen = env::var("RUSTC").ok().filter(|rustc| !rustc.is_empty());
        let rustc = chosen.as_deref().unwrap_or("rustc");
        let ask_sysroot = || cmd!(shell, "{rustc} --print sysroot").env("RUSTUP_AUTO_INSTALL", "0");
        let pinned = ask_sysroot().env("RUSTUP_TOOLCHAIN", RUST_RELEASE).ignore_stderr().read();
        let sysroot = pinned.or_else(|_| ask_sysroot().ignore_stderr().read());
        let sysroot = PathBuf::from(sysroot.map_err(|_| ToolchainError::NoRust(rustc.into()))?);
        let real_rustc = sysroot.join("bin/rustc");
        let about = cmd!(shell, "{real_rustc} -vV")
            .read()
            .map_err(|_| ToolchainError::NoRust(rustc.into()))?;
        let field =
            |name| about.lines().find_map(|line| line.strip_prefix(name)).unwrap_or("unknown");
        let (release, llvm_version) = (field("release: "), field("LLVM version: "));
        // The runtime is compiled with unstable flags, which only a patch release leaves alone.
        let series =
            |release: &'_ str| release.rsplit_once('.').map(|(series, _)| series.to_owned());
        if series(release) != series(RUST_RELEASE) || major(llvm_version) != Some(LLVM_MAJOR) {
            let found = format!("Rust {release} with LLVM {llvm_version}");
            return Err(ToolchainError::WrongRust { rustc: rustc.into(), found }.into());
        }
        Ok(Self { sysroot, version: field("rustc ").into(), llvm_version: llvm_version.into() })
    }

    /// A program of this toolchain, such as `rustc` or `clippy-driver`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name)
    }

    /// The root of `core`, which is there if the `rust-src` component is.
    pub fn core_source(&self) -> PathBuf {
        self.library_source().join("core/src/lib.rs")
    }

    pub fn library_source(&self) -> PathBuf {
        self.sysroot.join("lib/rustlib/src/rust/library")
    }

    /// Has rustup add `rust-src` if it is missing.
    pub fn add_source(&self, observer: Observer<'_>) -> Result<()> {
        // Each family's build asks, and two rustups that add the same files undo each other's work.
        let cache = cache_folder()?;
        files::create_folder(&cache)?;
        let _turn = files::lock(&cache.join("rustup.lock"))?;
        if self.core_source().is_file() {
            return Ok(());
        }
        observer.warn("the `rust-src` component is missing, so rustup will add it");
        let shell = Shell::new()?;
        let toolchain = self.sysroot.file_name().unwrap_or_default();
        let add = cmd!(shell, "rustup --quiet component add rust-src --toolchain {toolchain}");
        let cause = match observer.run(add) {
            Ok(_) if self.core_source().is_file() => return Ok(()),
            Ok(_) => "rustup put it somewhere else".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(ToolchainError::NoRustSource { library: self.library_source(), cause }.into())
    }
}

/// clang 22, and the LLVM tools beside it.
#[derive(Debug, Clone)]
pub struct Clang {
    pub bin: PathBuf,
    pub version: String,
}

impl Clang {
    /// `$DEVICERTL_CLANG`, or else the first clang of the right version in the usual places.
    pub fn find() -> Result<Self, ToolchainError> {
        if let Some(chosen) = env::var_os("DEVICERTL_CLANG").filter(|chosen| !chosen.is_empty()) {
            return Self::at(Path::new(&chosen))
                .unwrap_or(Err(ToolchainError::NotClang(chosen.into())));
        }
        let usual =
            [format!("clang-{LLVM_MAJOR}"), format!("/usr/lib/llvm-{LLVM_MAJOR}/bin/clang")];
        let installed = home().map(|home| home.join("llvm/bin/clang"));
        let candidates =
            usual.map(PathBuf::from).into_iter().chain(installed).chain(["clang".into()]);
        let mut outcome = Err(ToolchainError::NoClang);
        for found in candidates.filter_map(|candidate| Self::at(&candidate)) {
            outcome = found;
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// The clang that `command` runs, if it runs one.
    pub fn at(command: &Path) -> Option<Result<Self, ToolchainError>> {
        let (path, shell) =
            (which::CanonicalPath::new(command).ok()?.into_path_buf(), Shell::new().ok()?);
        // It is asked where it is, in case `path` is a wrapper such as ccache.
        let about = cmd!(shell, "{command} --version").ignore_stderr().read().ok()?;
        let version = about.split_once("lang version ")?.1.split_whitespace().next()?.to_owned();
        let bin = about.lines().find_map(|line| line.strip_prefix("InstalledDir: "));
        Some(match major(&version) {
            Some(LLVM_MAJOR) => {
                Ok(Self { bin: bin.map_or(path.parent()?, Path::new).into(), version })
            }
            _ => Err(ToolchainError::WrongClang { path, version }),
        })
    }

    /// A program beside clang: `clang`, `clang++`, `flang`, `ld.lld`, `llvm-objdump`.
    pub fn tool(&self, name: &str) -> Result<PathBuf, ToolchainError> {
        let path = self.bin.join(name);
        let part = if name.starts_with("flang") { "flang" } else { "clang" };
        if path.is_file() { Ok(path) } else { Err(ToolchainError::NoLlvmTool { path, part }) }
    }
}

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// The vendors' files that clang needs for a device link, where this machine has them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Vendors {
    /// The folder with `bin/ptxas`.
    pub cuda: Option<PathBuf>,
    /// The folder with `ocml.bc`.
    pub rocm_device_libs: Option<PathBuf>,
}

impl Vendors {
    /// Looks in `$CUDA_PATH` and `$ROCM_PATH`, then where `setup` installs, then in the usual places.
    pub fn find() -> Self {
        let prefixes = |variable, name, usual: &str| {
            let installed = home().map(|home| home.join(name));
            path_variable(variable).into_iter().chain(installed).chain([usual.into()])
        };
        let on_path = which::CanonicalPath::new("ptxas").ok();
        let around_ptxas = on_path.and_then(|ptxas| Some(ptxas.ancestors().nth(2)?.into()));
        let mut cuda = prefixes("CUDA_PATH", "cuda", "/usr/local/cuda").chain(around_ptxas);
        let mut rocm = prefixes("ROCM_PATH", "rocm", "/opt/rocm").flat_map(|prefix| {
            ["lib/amdgcn/bitcode", "amdgcn/bitcode"].map(|folder| prefix.join(folder))
        });
        Self {
            cuda: cuda.find(|prefix| prefix.join("bin/ptxas").is_file()),
            rocm_device_libs: rocm.find(|folder| folder.join("ocml.bc").is_file()),
        }
    }

    /// What to tell a user who would link for `family` without its vendor's files.
    pub fn lack(&self, family: Family) -> Option<&'static str> {
        let (found, advice) = match family {
            Family::Amdgpu => (
                &self.rocm_device_libs,
                "linking for AMD needs ROCm's device libraries; run `devicertl setup rocm`",
            ),
            Family::Nvptx => {
                (&self.cuda, "linking for NVIDIA needs ptxas; run `devicertl setup cuda`")
            }
        };
        found.is_none().then_some(advice)
    }

    /// A program of the CUDA toolkit: `ptxas`, `nvdisasm`.
    pub fn cuda_tool(&self, name: &str) -> Result<PathBuf, ToolchainError> {
        Ok(self.cuda.as_ref().ok_or(ToolchainError::NoCuda)?.join("bin").join(name))
    }
}
