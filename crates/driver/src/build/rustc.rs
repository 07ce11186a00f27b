//! Compiles the runtime's crate to unoptimized bitcode. Cargo plays no part: `-Zbuild-std` would
//! generate code for all of `core`, where its metadata is enough.

use std::path::{Path, PathBuf};

use pipeline_config::RuntimeSettings;
use targets::Family;
use xshell::{Cmd, Shell, cmd};

use crate::{
    Observer, Result,
    cache::Cache,
    files,
    sources::{Sources, complex, heap},
    toolchain::Rust,
};

const COMMON_FLAGS: &[&str] = &[
    "--edition=2024",
    "--crate-type=rlib",
    // A panic becomes a trap, with no call into the parts of `core` that have no code.
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
    // It turns debug assertions off, and has rustc tell LLVM what it knows of references.
    "-Copt-level=3",
    // rustc knows nothing of convergence, and this pass can split one barrier into two.
    "-Zmir-enable-passes=-JumpThreading",
    "-Csymbol-mangling-version=v0",
];

/// For `core` and the ABI's crate.
const LIBRARY_FLAGS: &[&str] = &[
    "--emit=metadata",
    "-Zalways-encode-mir",
    // With no object code to call, the runtime has to be able to instantiate any function itself.
    "-Zcross-crate-inline-threshold=always",
];

const CORE_FLAGS: &[&str] = &["-Zforce-unstable-if-unmarked", "--cap-lints=allow"];

const ABI_METADATA: &str = "libabi.rmeta";
const LINTS: &[&str] = &["-Dwarnings", "-Dclippy::undocumented_unsafe_blocks"];

const RUNTIME_FLAGS: &[&str] = &[
    "--crate-name=devicertl",
    "-Ccodegen-units=1",
    // The stages' settings decide what LLVM runs, after lowering.
    "-Cno-prepopulate-passes",
    // Entry points with the same body have to stay functions that OpenMPOpt can recognize.
    "-Zmerge-functions=disabled",
    // Names of local values only make every program's link slower.
    "-Zfewer-names=yes",
];

/// Every `no_std` crate depends on this one, though a GPU needs nothing from it.
const COMPILER_BUILTINS: &str = "#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]";

pub(super) struct Compiler<'a> {
    pub rust: &'a Rust,
    pub cache: &'a Cache,
    pub family: Family,
    pub sizes: &'a RuntimeSettings,
    pub debug: bool,
    pub observer: Observer<'a>,
}

impl Compiler<'_> {
    /// The sysroot with `core` for the family, which is compiled if the cache lacks it.
    pub fn sysroot(&self) -> Result<PathBuf> {
        let (triple, cpu) = (self.family.triple(), &self.family.description().rustc_cpu);
        let flags = (COMMON_FLAGS, LIBRARY_FLAGS, CORE_FLAGS);
        let key = (&self.rust.version, triple, cpu, flags, COMPILER_BUILTINS);
        self.cache.folder(&files::sha256_of(&key), |sysroot| {
            self.rust.add_source(self.observer)?;
            self.observer.step(self.family, "Compiling", "Rust's core library (only once)");
            let libraries = sysroot.join("lib/rustlib").join(triple).join("lib");
            files::create_folder(&libraries)?;
            let shell = Shell::new()?;
            let rustc = |name: &str| {
                let command =
                    self.command(&shell, "rustc", sysroot).args(LIBRARY_FLAGS).args(CORE_FLAGS);
                let command = command.arg(remap(&self.rust.library_source(), "library"));
                command.args(["--crate-name", name, "--out-dir"]).arg(&libraries)
            };
            self.observer.run(rustc("core").arg(self.rust.core_source()))?;
            self.observer.run(rustc("compiler_builtins").arg("-").stdin(COMPILER_BUILTINS))?;
            Ok(())
        })
    }

    /// Compiles the copy of the sources that is in `folder`, and adds the generated shims to it.
    pub fn compile(&self, sysroot: &Path, folder: &Path, output: &Path) -> Result<()> {
        let shell = Shell::new()?;
        shell.change_dir(folder);
        let heap = heap::module(self.family, self.sizes.heap_bytes);
        files::write(&folder.join(Sources::HEAP_SHIM), heap.as_bytes())?;
        files::write(&folder.join(Sources::COMPLEX_SHIM), complex::module(self.family).as_bytes())?;
        self.observer.run(self.on_abi(&shell, "rustc", sysroot))?;
        let rustc = self.on_runtime(&shell, "rustc", sysroot);
        self.observer.run(rustc.args(["--emit=llvm-bc", "-o"]).arg(output)).map(drop)
    }

    /// Runs clippy on that copy, with every warning an error.
    pub fn lint(&self, sysroot: &Path, folder: &Path) -> Result<()> {
        let shell = Shell::new()?;
        shell.change_dir(folder);
        self.observer.run(self.on_abi(&shell, "clippy-driver", sysroot).args(LINTS))?;
        let clippy = self.on_runtime(&shell, "clippy-driver", sysroot);
        self.observer.run(clippy.arg("--emit=metadata").args(LINTS)).map(drop)
    }

    fn on_abi<'s>(&self, shell: &'s Shell, tool: &str, sysroot: &Path) -> Cmd<'s> {
        let command = self.command(shell, tool, sysroot).args(LIBRARY_FLAGS);
        command.args(["--crate-name=abi", "-o", ABI_METADATA, Sources::ABI_ROOT])
    }

    fn on_runtime<'s>(&self, shell: &'s Shell, tool: &str, sysroot: &Path) -> Cmd<'s> {
        self.command(shell, tool, sysroot)
            .args(RUNTIME_FLAGS)
            .arg(format!("--extern=abi={ABI_METADATA}"))
            .args(self.debug.then_some("--cfg=devicertl_debug"))
            .env("DEVICERTL_SCRATCHPAD_BYTES", self.sizes.scratchpad_bytes.to_string())
            .arg(Sources::CRATE_ROOT)
    }

    fn command<'s>(&self, shell: &'s Shell, tool: &str, sysroot: &Path) -> Cmd<'s> {
        let (tool, triple) = (self.rust.tool(tool), self.family.triple());
        let cpu = &self.family.description().rustc_cpu;
        cmd!(
            shell,
            "{tool} --target={triple} -Ctarget-cpu={cpu} --sysroot {sysroot} {COMMON_FLAGS...}"
        )
        .arg(remap(&shell.current_dir(), ""))
        // The GPU targets and the flags above are unstable; the release is pinned for that.
        .env("RUSTC_BOOTSTRAP", "1")
    }
}

/// Keeps this machine's folders out of the output.
fn remap(folder: &Path, name: &str) -> String {
    format!("--remap-path-prefix={}={name}", folder.display())
}
