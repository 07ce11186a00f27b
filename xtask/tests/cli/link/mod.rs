//! `link` and `cc`.

mod back_end;
mod cc;
mod folding;
mod inputs;
mod languages;
mod launches;
mod limits;
mod refusals;
mod rewrites;
mod settings;

use std::{
    fs,
    path::{Path, PathBuf},
};

use driver::toolchain::Clang;
use snapbox::cmd::{Command, OutputAssert};
use tempfile::TempDir;

use crate::support::{devicertl, root, runtime};

fn fixture(name: &str) -> PathBuf {
    root().join("xtask/tests/fixtures/link").join(name)
}

fn kernel(name: &str) -> PathBuf {
    root().join("examples/kernels").join(name)
}

fn llvm_tool(name: &str) -> Command {
    Command::new(Clang::find().unwrap().tool(name).unwrap())
}

fn stderr(done: &OutputAssert) -> String {
    String::from_utf8_lossy(&done.get_output().stderr).into_owned()
}

#[track_caller]
fn assert_refused(command: Command, words: &[&str]) {
    let message = stderr(&command.assert().code(1));
    assert!(words.iter().all(|word| message.contains(word)), "no {words:?} in:\n{message}");
}

/// A folder to build in, with a name that needs quoting.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(TempDir::with_prefix("länk \"test\" ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `devicertl COMMAND`, with each of `settings` after a `--set`.
    fn tool(&self, command: &str, settings: &[&str]) -> Command {
        let options = settings.iter().map(|setting| format!("--set={setting}"));
        let command = devicertl().current_dir(self.0.path()).args([command, "--runtime"]);
        command.arg(runtime()).args(options)
    }

    /// `cc`, ready for more of clang's arguments.
    fn cc(&self, arch: &str, settings: &[&str]) -> Command {
        let command = self.tool("cc", settings).args(["-v", "--", "-O3", "-I"]).arg(kernel(""));
        command.arg(format!("--offload-arch={arch}"))
    }

    fn device_bitcode(&self, arch: &str, source: &Path, flags: &[&str]) -> PathBuf {
        let output = self.path(arch).with_extension(source.file_stem().unwrap());
        let compile = self.cc(arch, &[]).args(["--offload-device-only", "-emit-llvm", "-c"]);
        compile.args(flags).arg(source).arg("-o").arg(&output).assert().success();
        output
    }

    fn link(&self, arch: &str, input: &Path, settings: &[&str]) -> Command {
        self.tool("link", settings).args(["--arch", arch]).arg(input)
    }

    /// The text that linking `input` to a file with this extension gives.
    fn linked(&self, arch: &str, input: &Path, extension: &str, settings: &[&str]) -> String {
        let output = self.path("linked").with_extension(extension);
        self.link(arch, input, settings).arg("-o").arg(&output).assert().success();
        fs::read_to_string(output).unwrap()
    }

    /// Runs `a.out` on the simulator, with the race checker.
    fn simulate(&self, arch: &str) -> OutputAssert {
        let run = devicertl().args(["run", "--check-races", "--seed=1", "--arch", arch]);
        run.arg(self.path("a.out")).assert()
    }

    /// What the one kernel of `a.out` executes at this size.
    fn statistics(&self, arch: &str, size: u32) -> serde_json::Value {
        let path = self.path("statistics.json");
        let run = devicertl().args(["run", "--arch", arch, "--stats-json"]).arg(&path);
        run.arg(self.path("a.out")).args(["--", &size.to_string()]).assert().success();
        let mut all: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        all["kernels"][0].take()
    }

    #[track_caller]
    fn assert_passes(&self, arch: &str) {
        self.simulate(arch).success().stdout_eq("PASS\n");
    }
}
