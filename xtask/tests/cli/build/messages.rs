//! What `build-devicertl` and `explain` say, to people and to scripts.

use std::{fs, process::Command};

use driver::timings::Timings;
use serde_json::{Value, json};
use snapbox::{assert_data_eq, str};

use super::{Project, assert_has, fail, succeed};
use crate::support;

fn explain(project: &Project, args: &str) -> Command {
    let mut command = Command::new(support::BINARY);
    command.current_dir(project.path("")).arg("explain").args(args.split_whitespace());
    command
}

#[test]
fn off_a_terminal_the_lines_are_plain() {
    assert_data_eq!(
        Project::answer().build(""),
        str![[r#"
   Compiling the runtime for amdgpu
  Optimizing the runtime for amdgpu
   Exporting the runtime for amdgpu
       Built out/amdgcn-amd-amdhsa/libompdevice.a (1 export)
    Finished in [..] s
        Next clang-22 -O2 -fopenmp --offload-arch=gfx90a --config=out/clang.cfg program.c

"#]]
    );
}

#[test]
fn no_color_turns_colour_off() {
    let project = Project::answer();
    let mut build = project.command("--target amdgpu");
    assert!(succeed(build.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).contains('\u{1b}'));
    assert!(!succeed(build.env("NO_COLOR", "1")).contains('\u{1b}'));
}

#[test]
fn verbose_shows_each_command() {
    assert_has(
        &Project::answer().build("-v"),
        &["Running", "thinlto-pre-link<O3>", "-vectorize-slp=false"],
    );
}

#[test]
fn json_messages_are_one_object_a_line_on_standard_output() {
    let project = Project::answer();
    let events = |args: &str| -> Vec<Value> {
        let output = project.command(&format!("--message-format json {args}")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let lines = String::from_utf8(output.stdout).unwrap();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let last = events("-v --timings").pop().unwrap();
    assert_eq!(
        (&last["reason"], &last["rebuilt"]),
        (&json!("build-finished"), &json!(["amdgpu", "nvptx"]))
    );
    assert_eq!(last["clang-config"], json!(project.path("out/clang.cfg")));
    let last = events("--set link.slip=true").pop().unwrap();
    assert_eq!(last["reason"], "error");
    assert_has(last["message"].as_str().unwrap(), &["did you mean `slp`?"]);
}

#[test]
fn timings_cover_each_stage_and_pass_and_can_be_compared() {
    let project = Project::answer();
    let passes = |args: &str| {
        assert_has(&project.build(args), &["amdgpu optimize"]);
        let timings: Timings = serde_json::from_str(&project.read("out/timings.json")).unwrap();
        let stages: Vec<_> = timings.stages.iter().map(|stage| stage.stage.as_str()).collect();
        assert_eq!(stages, ["compile", "optimize", "export"]);
        timings.stages[1].passes.iter().map(|pass| pass.name.clone()).collect::<Vec<_>>()
    };
    let default = passes("--timings");
    assert!(default.contains(&"GVNPass".into()) && !default.contains(&"SLPVectorizerPass".into()));
    fs::copy(project.path("out/timings.json"), project.path("before.json")).unwrap();
    assert!(passes("--timings --set optimize.slp=true").contains(&"SLPVectorizerPass".into()));
    let mut compare = Command::new(support::BINARY);
    compare.current_dir(project.path("")).args(["compare", "before.json", "out/timings.json"]);
    assert_has(&succeed(&mut compare), &["optimize"]);
}

#[test]
fn explain_gives_origins_and_reasons() {
    let project = Project::answer();
    project.write("tuned.toml", "[optimize]\nslp = true");
    let text = succeed(&mut explain(&project, "slp --pipeline tuned.toml --set link.slp=false"));
    assert_has(
        &text,
        &[
            "slp = true  # tuned.toml:2",
            "slp = false  # --set",
            "slp = false  # default",
            "Why false by default:\n#   SLP merges neighbouring stores",
        ],
    );
    assert_has(&fail(&mut explain(&project, "optimise")), &["did you mean `optimize`?"]);
}

#[test]
fn what_explain_writes_is_a_pipeline_with_the_same_settings() {
    let project = Project::answer();
    let changes = r#"--set link.opt-level=s --set export.passes=function(dce,adce),globalopt --set runtime.defines=A="b""#;
    project.write("all.toml", succeed(&mut explain(&project, changes)));
    let values = |args: &str| {
        let json = succeed(&mut explain(&project, &format!("--format json {args}")));
        let json: Value = serde_json::from_str(&json).unwrap();
        Vec::from_iter(json["settings"].as_array().unwrap().iter().map(|row| row["value"].clone()))
    };
    assert_eq!(values("--pipeline all.toml"), values(changes));
    assert_ne!(values("--pipeline all.toml"), values(""));
}

#[test]
fn the_published_schemas_are_current() {
    for kind in ["pipeline", "target"] {
        let path = support::root().join(format!("docs/schemas/{kind}.json"));
        let schema =
            support::devicertl().args(["explain", "--schema", kind]).output().unwrap().stdout;
        let fix = format!("run `cargo xtask explain --schema {kind} > docs/schemas/{kind}.json`");
        assert!(fs::read(path).unwrap() == schema, "{fix}");
    }
}

#[test]
fn the_docs_give_the_default_of_each_switch() {
    let page = fs::read_to_string(support::root().join("docs/configuration.md")).unwrap();
    let plan = pipeline_config::Plan::default();
    let switches =
        plan.entries().iter().filter(|it| it.section == "compile" && !it.value.is_array());
    for key in switches.map(|switch| &switch.key) {
        let in_stages = plan.entries().iter().filter(|entry| entry.key == *key);
        let cells: String = in_stages.map(|entry| format!(" {} |", entry.value)).collect();
        let row = format!("| `{key}` |{}", cells.replace("true", "on").replace("false", "off"));
        assert!(page.contains(&row), "docs/configuration.md lacks the row {row}");
    }
}
