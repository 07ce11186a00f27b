//! `build-devicertl` and `explain`. Most tests build a small runtime of their own, which is quick.

mod bad_input;
mod faults;
mod messages;
mod real_runtime;
mod sources;
mod stages;
mod verification;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use driver::{RuntimeDir, manifest::Manifest};

use crate::support;

/// The start of a runtime's IR and its export list, which need nothing else.
const ANSWER: &str = "define i32 @answer() {\n  ret i32 42\n}\n";
const ANSWER_LIST: &str = "AN hidden i32 @answer()\n";

const PIPELINE: &str = r#"
[runtime]
builtin = false
sources = ["runtime.ll"]
export-lists = ["exports.txt"]
"#;

/// A user's folder, with a cache of its own and a name that needs care.
struct Project(tempfile::TempDir);

impl Project {
    fn new(ir: &str, exports: &str) -> Self {
        let project = Self(tempfile::Builder::new().prefix("mein Prüfling ").tempdir().unwrap());
        project.write("runtime.ll", ir);
        project.write("exports.txt", exports);
        project.write("pipeline.toml", PIPELINE);
        project
    }

    fn answer() -> Self {
        Self::new(ANSWER, ANSWER_LIST)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `build-devicertl` into `out`, with `args` split at spaces.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(support::BINARY);
        command.current_dir(&self.0).env("DEVICERTL_CACHE_DIR", self.path("cache"));
        command.args(["build-devicertl", "--pipeline", "pipeline.toml", "--out-dir", "out"]);
        command.args(args.split_whitespace());
        command
    }

    /// Builds for AMDGPU, and returns the messages.
    fn build(&self, args: &str) -> String {
        succeed(self.command(args).args(["--target", "amdgpu"]))
    }

    /// The messages of a build for AMDGPU that has to fail.
    fn refusal(&self, args: &str) -> String {
        fail(self.command(args).args(["--target", "amdgpu"]))
    }

    /// What `--save-temps` left of a stage.
    fn ir(&self, stage: &str) -> String {
        self.read(&format!("out/temps/amdgpu-{stage}.ll"))
    }

    /// The manifest, once it is known to agree with the files.
    fn manifest(&self) -> Manifest {
        whole_manifest(&self.path("out"))
    }
}

fn whole_manifest(folder: &Path) -> Manifest {
    let folder = RuntimeDir::new(folder);
    let manifest = Manifest::read(&folder).unwrap();
    assert_eq!(manifest.damaged_files(&folder), [""; 0]);
    manifest
}

/// Every file under `folder`.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.map(|file| (file.strip_prefix(folder).unwrap().into(), fs::read(file).unwrap())).collect()
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", messages(&output));
    messages(&output)
}

/// The messages of a command that has to fail in good order.
#[track_caller]
fn fail(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let messages = messages(&output);
    assert!(output.status.code() == Some(1) && !messages.contains("panicked at"), "{messages}");
    messages
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
