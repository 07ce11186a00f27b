//! One source, compiled as `cc` compiles it and given to one rewrite. Its comments say the rest:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `build: ARCH FLAGS` | One test. There may be several. |
//! | `after: REWRITE…` | Rewrites to apply first |
//! | `runtime lacks: NAME` | An entry point that the runtime does not export |
//! | `remark: FUNCTION, applied` | The rewrite fires once in that function, or in its kernel |
//! | `remark: FUNCTION, REASON` | It leaves a construct there alone, for this reason, which may start with `warning: ` or `error: ` |
//! | `CHECK: …`, `ARCH: …` | FileCheck's patterns for the IR afterwards, always or for that `ARCH` |
//!
//! The remarks have to be exactly those listed. If none says `applied` the IR must not change, and
//! otherwise it has to be checked.

use std::{collections::BTreeSet, fmt, fs, path::PathBuf, sync::Mutex};

use driver::{
    Observer, RuntimeDir,
    compiler::{Compiler, Language},
    link::hook::Hook,
    toolchain::Clang,
};
use libtest_mimic::Failed;
use llvm::Level;
use rewrite::{Phase, Rewrite, Target, Verdict};
use snapbox::cmd::Command;
use targets::Arch;

use crate::support;

pub struct FileTest {
    rewrite: &'static Rewrite,
    path: PathBuf,
    source: String,
    arch: Arch,
    flags: Vec<String>,
}

/// What follows `key: ` in each comment that starts so.
fn comments<'a>(source: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let comments = source.lines().filter_map(|line| line.trim_start().split_once(' '));
    let comments = comments.filter(|(marker, _)| ["//", ";", "!"].contains(marker));
    comments.filter_map(move |(_, text)| text.strip_prefix(key)?.strip_prefix(": "))
}

impl FileTest {
    pub fn all_of(rewrite: &'static Rewrite) -> Vec<Self> {
        let folder = support::root().join("crates/rewrite/tests").join(rewrite.name);
        let files = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
        let mut tests = Vec::new();
        for path in BTreeSet::from_iter(files) {
            let source = fs::read_to_string(&path).unwrap();
            assert!(comments(&source, "build").next().is_some(), "{path:?} has no `build:`");
            for mut words in comments(&source, "build").map(str::split_whitespace) {
                let arch = words.next().unwrap().parse().unwrap();
                let (path, source, flags) = (path.clone(), source.clone(), words.map(Into::into));
                tests.push(Self { rewrite, path, source, arch, flags: flags.collect() });
            }
        }
        tests
    }

    /// Whether the rewrite changes code here, or objects to it.
    pub fn fires(&self) -> bool {
        let objects = |remark: &str| remark.contains(", warning: ") || remark.contains(", error: ");
        let only_objects = !Self::all_of(self.rewrite).iter().any(Self::changes_code);
        self.changes_code() || only_objects && comments(&self.source, "remark").any(objects)
    }

    fn changes_code(&self) -> bool {
        comments(&self.source, "remark").any(|remark| remark.ends_with(", applied"))
    }

    pub fn run(&self, shows_ir: bool) -> Result<(), Failed> {
        let context = llvm::Context::new();
        let module = context.parse("the test", &self.ir()?)?;
        let mut module = driver::link::adopt_fortran(&context, module, self.arch.family)?;
        let target = self.target()?;
        let earlier =
            Vec::from_iter(comments(&self.source, "after").flat_map(str::split_whitespace));
        for phase in Phase::ALL.into_iter().filter(|&phase| phase <= self.rewrite.phase) {
            self.prepare_for(phase, &mut module)?;
            for rewrite in
                rewrite::ALL.iter().filter(|it| it.phase == phase && earlier.contains(&it.name))
            {
                rewrite.apply(&mut module, &target)?;
            }
        }
        let before = module.text();
        let remarks = self.rewrite.apply(&mut module, &target)?;
        let after = module.text();
        if shows_ir {
            println!("{after}");
        }

        let mut found = Vec::from_iter(remarks.iter().map(|remark| {
            let function = remark.place.rsplit_once(':').filter(|it| !it.0.ends_with(':'));
            let function = function.map_or(&*remark.place, |(function, _line)| function);
            let kind = match remark.verdict {
                Verdict::Doubtful(_) => "warning: ",
                Verdict::Refused(_) => "error: ",
                Verdict::Applied | Verdict::Skipped(_) => "",
            };
            format!("{function}, {kind}{}", remark.verdict.reason().unwrap_or("applied"))
        }));
        let mut expected = Vec::from_iter(comments(&self.source, "remark").map(str::to_owned));
        found.sort();
        expected.sort();
        snapbox::assert_data_eq!(found.join("\n"), snapbox::Data::text(expected.join("\n")).raw());
        if self.changes_code() {
            self.file_check(after)
        } else if before == after {
            Ok(())
        } else {
            Err("the rewrite fired nowhere, and yet changed the IR".into())
        }
    }

    fn prepare_for(&self, phase: Phase, module: &mut llvm::Module<'_>) -> Result<(), Failed> {
        // The flags that it sets are the whole process's.
        static LLVM_FLAGS: Mutex<()> = Mutex::new(());
        let _held = LLVM_FLAGS.lock();
        let machine = llvm::Machine::new(self.arch.family.triple(), self.arch.name, "", Level::O3)?;
        Ok(driver::link::prepare_for(phase, module, &machine, Level::O3, &[])?)
    }

    fn ir(&self) -> Result<Vec<u8>, Failed> {
        let Some(language) = Language::of(&self.path) else {
            return Ok(self.source.clone().into());
        };
        let hook = Hook::new(&RuntimeDir::new(support::runtime()));
        let compiler = Compiler::find(language)?.for_arch(self.arch);
        let compiler = compiler.with_link_stage(hook, support::BINARY.as_ref())?;
        let folder = tempfile::tempdir()?;
        let bitcode = folder.path().join("device.bc");
        let flags =
            [&self.flags[..], &["--offload-device-only".into(), "-emit-llvm".into()]].concat();
        compiler.compile(&self.path, &flags, &bitcode, Observer::SILENT)?;
        Ok(fs::read(bitcode)?)
    }

    fn target(&self) -> Result<Target, Failed> {
        let exports = fs::read_to_string(support::root().join("devicertl/exports.txt"))?;
        let names =
            exports.lines().filter_map(|line| line.split_once('@')?.1.split(['(', ' ']).next());
        let is_lacking =
            |name: &&str| comments(&self.source, "runtime lacks").any(|it| it == *name);
        let entry_points = names.filter(|name| !is_lacking(name)).map(Into::into).collect();
        Ok(Target { arch: self.arch, warp_size: self.arch.wave_size, entry_points })
    }

    fn file_check(&self, ir: String) -> Result<(), Failed> {
        let prefixes = format!("--check-prefixes=CHECK,{}", self.arch.name.to_uppercase());
        let file_check = Command::new(Clang::find()?.tool("FileCheck")?).arg(&self.path);
        let options = [&prefixes, "--allow-unused-prefixes", "--dump-input-context=12"];
        let output = file_check.args(options).stdin(ir).output()?;
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into())
        }
    }
}

impl fmt::Display for FileTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.path.file_stem().unwrap_or_default().display();
        write!(f, "{}::{file}::{}{}", self.rewrite.name, self.arch, self.flags.concat())
    }
}
