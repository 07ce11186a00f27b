//! Wrong files and toolchains get a message, and files as people save them get the same build.

use std::{fs, process::Command};

use driver::{RuntimeDir, exports::ExportList, manifest::Manifest, toolchain::Clang};
use pipeline_config::Source;
use proptest::{prelude::*, sample::Index, test_runner::TestRunner};
use snapbox::{assert_data_eq, str};
use targets::Family;

use super::{ANSWER, ANSWER_LIST, PIPELINE, Project, assert_has, fail, succeed};
use crate::support;

#[test]
fn an_unknown_pass_is_shown_at_its_line() {
    let project = Project::answer();
    project.write(
        "pipeline.toml",
        format!("{PIPELINE}[optimize]\npasses = [\"function(sroa,instcombin)\"]"),
    );
    let refusal = project.refusal("");
    assert_data_eq!(
        &refusal[refusal.find("error").unwrap()..],
        str![[r#"
error: unknown pass `instcombin` in `optimize.passes`
 --> pipeline.toml:7:26
  |
7 | passes = ["function(sroa,instcombin)"]
  |                          ^^^^^^^^^^
  |
  = help: did you mean `instcombine`?

"#]]
    );
    assert_has(
        &project.refusal("--set compile.passes=function(sroa"),
        &["LLVM does not accept `compile.passes`"],
    );
}

#[test]
fn a_misspelt_llvm_option_is_an_error() {
    let project = Project::answer();
    let refusal = project.refusal("--set export.llvm-args=-inline-treshold=5");
    assert_has(&refusal, &["`export.llvm-args`", "Did you mean '--inline-threshold=5'"]);
    assert_has(&project.refusal("--set compile.llvm-args=-inline-threshold=lots"), &["'lots'"]);
}

#[test]
fn an_unknown_target_gets_the_nearest() {
    for (target, help) in [("amdgpuu", "did you mean `amdgpu`?"), ("SM_90", "use `nvptx`")] {
        let output = support::devicertl().args(["build", "--target", target]).output().unwrap();
        assert_has(&super::messages(&output), &[help]);
    }
}

#[test]
fn files_from_windows_give_the_same_bitcode() {
    let project = Project::answer();
    project.build("");
    let clean = project.manifest().files;
    let as_saved = |text: &str| format!("\u{feff}{}\r\n \r\n", text.replace('\n', "  \r\n\r\n"));
    project.write("pipeline.toml", as_saved(PIPELINE));
    project.write("runtime.ll", as_saved(ANSWER));
    project.write("exports.txt", as_saved("# A comment\nan\tHIDDEN  i32 @answer() # Another"));
    assert_has(&project.build(""), &["Built"]);
    assert_eq!(project.manifest().files, clean);
}

#[test]
fn every_kind_of_line_end_gives_the_same_export_list() {
    let parse = |end: &str| {
        let text = ["# A comment", "", "AN hidden i32 @answer()", ""].join(end);
        ExportList::parse(&Source::new("list", &text), Family::Nvptx).unwrap()
    };
    assert_eq!(parse("\n").0["answer"].origin, "list:3");
    assert_eq!([parse("\r\n"), parse("\r")], [parse("\n"), parse("\n")]);
}

#[test]
fn a_bad_export_list_is_shown_at_its_line() {
    let project = Project::answer();
    for (line, message) in [
        ("X hidden void @f()", "unknown targets `X`"),
        ("AN hiden void @f()", "did you mean `hidden`?"),
        ("AN hidden void f()", "expected a function or a variable"),
        ("A hidden i32 @answer()", "`answer` is listed twice"),
        ("AN import i33x @f()", "exports.txt:2: expected function name"),
    ] {
        project.write("exports.txt", format!("{ANSWER_LIST}{line}"));
        assert_has(&project.refusal(""), &[message, "exports.txt:2"]);
    }
}

#[test]
fn a_mutated_export_list_is_read_or_refused_at_a_line() {
    let sample = "# Note\nAN weak hidden i32 @printf(ptr, ...)\nN import void @free(ptr)\n\
                  A global @flag = weak protected addrspace(4) constant i32 0, align 4\n";
    let edits =
        prop::collection::vec((any::<Index>(), 0..4_usize, "[ \t\r\n@#=()AN0é\u{a0}]{0,2}"), 1..5);
    let outcome = TestRunner::deterministic().run(&edits, |edits| {
        let mut letters: Vec<_> = sample.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(letters.len() - removed);
            letters.splice(at..at + removed, inserted.chars());
        }
        let source = Source::new("list", &String::from_iter(letters));
        match ExportList::parse(&source, Family::Amdgpu) {
            Ok(list) => {
                prop_assert!(
                    list.0.keys().all(|name| source.text.contains(&format!("@{name}"))),
                    "{list:?}"
                )
            }
            Err(error) => prop_assert!(error.to_string().contains("--> list:"), "{error}"),
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_bad_source_is_named_with_the_cause() {
    let project = Project::answer();
    project.build("");
    let bitcode = fs::read(project.path("out/amdgcn-amd-amdhsa/libomptarget-amdgpu.bc")).unwrap();
    let cases: [(&str, &[u8], &str); 8] = [
        ("short.bc", &bitcode[..bitcode.len() / 8 * 4], "cut short"),
        ("empty.bc", b"", "neither LLVM bitcode nor"),
        ("program.bc", b"\x7fELF\x02\x01\x01\0\0", "neither LLVM bitcode nor"),
        ("host.ll", b"target triple = \"x86_64-unknown-linux-gnu\"", "not a GPU"),
        ("typo.ll", b"\ndefine void @f() { rett void }", "typo.ll:2:"),
        ("twice.ll", ANSWER.as_bytes(), "'answer': symbol multiply defined"),
        ("broken.c", b"int f( {", "broken.c:1:"),
        ("runtime.f90", b"end", "cannot tell the language"),
    ];
    for (name, content, cause) in cases {
        project.write(name, content);
        assert_has(&project.refusal(&format!("--source {name}")), &[name, cause]);
    }
    fs::File::create(project.path("huge.bc")).unwrap().set_len(1 << 30).unwrap();
    assert_has(&project.refusal("--source huge.bc"), &["huge.bc", "512 MiB"]);
    assert_has(&project.refusal("--source absent.c"), &["`absent.c`: No such file"]);
}

#[test]
fn damaged_bitcode_never_takes_the_tool_down() {
    let project = Project::answer();
    project.build("");
    let bitcode = fs::read(project.path("out/amdgcn-amd-amdhsa/libomptarget-amdgpu.bc")).unwrap();
    for at in (4..bitcode.len()).step_by(bitcode.len() / 12) {
        let mut damaged = bitcode.clone();
        damaged[at] ^= 0x5a;
        project.write("damaged.bc", damaged);
        let output =
            project.command("--target amdgpu --set runtime.sources=damaged.bc").output().unwrap();
        let messages = super::messages(&output);
        let is_refused = output.status.code() == Some(1) && messages.contains("error: ");
        assert!(
            output.status.success() || is_refused && !messages.contains("panicked"),
            "{messages}"
        );
    }
}

#[test]
fn a_missing_or_wrong_rust_gets_the_fix() {
    let project = Project::answer();
    let with_rustc = |rustc| {
        let mut command = project.command("--target amdgpu --set runtime.builtin=true");
        command.env("RUSTC", rustc).env("PATH", project.path("bin"));
        fail(&mut command)
    };
    assert_has(&with_rustc(project.path("absent")), &["rustup toolchain install 1.95.0"]);

    let fake = |release: &str| {
        let about = format!("rustc {release}\\nrelease: {release}\\nLLVM version: 22.1.2\\n");
        let script = format!(
            r#"[ "$1" = -vV ] && printf '{about}' || echo '{}'"#,
            project.path("").display()
        );
        support::fake_tool(&project.path("bin"), "rustc", &script)
    };
    fs::create_dir(project.path("bin")).unwrap();
    assert_has(&with_rustc(fake("1.90.0")), &["is Rust 1.90.0", "rustup toolchain install 1.95.0"]);

    support::fake_tool(&project.path("bin"), "rustup", r#"echo "offline: $*" >&2; exit 1"#);
    assert_has(
        &with_rustc(fake("1.95.0")),
        &["offline: --quiet component add rust-src", "run `rustup component add rust-src"],
    );
}

#[test]
fn paths_stay_text_in_the_configuration_file() {
    let project = Project::answer();
    let cuda = r#"it's "my" \ #cuda $HOME é"#;
    project.write(&format!("{cuda}/bin/ptxas"), "");
    succeed(project.command("--target nvptx").env("CUDA_PATH", project.path(cuda)));
    project.write("empty.c", "");
    let mut clang = Command::new(Clang::find().unwrap().tool("clang").unwrap());
    clang.current_dir(project.path("")).args(["-###", "--config=out/clang.cfg", "empty.c"]);
    let commands = succeed(clang.args(["-fopenmp", "--offload-arch=sm_90", "-nogpulib"]));
    let words = shlex::split(commands.lines().last().unwrap()).unwrap();
    assert!(words.contains(&format!("--cuda-path={}", project.path(cuda).display())), "{commands}");

    project.write("two\nlines/bin/ptxas", "");
    let refusal =
        fail(project.command("--target nvptx").env("CUDA_PATH", project.path("two\nlines")));
    assert_has(&refusal, &["a configuration file cannot name"]);
}

#[test]
fn a_stored_manifest_opens_and_a_newer_one_is_refused() {
    let project = Project::answer();
    let stored = include_str!("../../fixtures/build/manifest-1.json");
    let read = || Manifest::read(&RuntimeDir::new(project.path("out")));
    project.write("out/manifest.json", stored);
    assert_eq!(read().unwrap().targets[&Family::Nvptx].exports, ["answer"]);
    project.write("out/manifest.json", stored.replace("\"version\": 1", "\"version\": 2"));
    assert_has(&read().unwrap_err().to_string(), &["manifest.json", "not version 1"]);
}
