//! Loading a plan from files and options.

use std::{fs, path::Path};

use pipeline_config::{OptLevel, Origin, Plan, Source, Stage, default_pipeline, pipeline_schema};
use proptest::{prelude::*, sample::Index, test_runner::TestRunner};
use snapbox::{assert_data_eq, str};

const STORED: &str = include_str!("pipeline-1.toml");

fn from_text(text: &str) -> Result<Plan, String> {
    let mut plan = Plan::default();
    let applied = plan.apply_file(&Source::new("my.toml", text), Path::new("folder"));
    applied.map(|()| plan).map_err(|error| error.to_string())
}

fn from_options(options: &[&str]) -> Result<Plan, String> {
    let options: Vec<_> = options.iter().map(|option| option.to_string()).collect();
    Plan::load(None, &options).map_err(|error| error.to_string())
}

#[test]
fn slp_is_off_for_the_runtime_and_on_at_link() {
    let plan = Plan::default();
    assert_eq!(Stage::ALL.map(|stage| plan.stage(stage).slp), [false, false, false, true]);
    assert!(plan.entries().iter().filter(|entry| entry.key == "slp").all(|it| it.reason.is_some()));
}

#[test]
fn a_stored_file_of_version_1_opens() {
    let plan = from_text(STORED).unwrap();
    assert_eq!(plan.runtime.scratchpad_bytes, 2048);
    assert_eq!(plan.runtime.sources, [Path::new("folder/mine.cpp"), Path::new("/opt/theirs.bc")]);
    assert_eq!(plan.optimize.opt_level, OptLevel::Os);
    assert_eq!(plan.link.stage.llvm_args, ["-inline-threshold=500"]);
    assert_eq!(plan.export, Plan::default().export);
}

#[test]
fn an_option_wins_over_the_file_and_changes_one_stage() {
    let mut plan = from_text(STORED).unwrap();
    plan.apply_option("optimize.opt-level = O2").unwrap();
    let levels = Stage::ALL.map(|stage| plan.stage(stage).opt_level.suffix());
    assert_eq!(levels, ["1", "2", "0", "3"]);
    let levels = plan.entries().iter().filter(|entry| entry.key == "opt-level");
    let origins: Vec<_> = levels.map(|entry| entry.origin).collect();
    assert_eq!(origins, [Origin::File, Origin::CommandLine, Origin::Default, Origin::Default]);
}

#[test]
fn a_list_may_have_lost_its_quotes_to_the_shell() {
    for list in [r#"["function(a,b)", "c<d>"]"#, "[function(a,b), c<d>]", "function(a,b),c<d>"] {
        let plan = from_options(&[&format!("link.passes={list}")]).unwrap();
        assert_eq!(plan.link.stage.passes, ["function(a,b)", "c<d>"]);
    }
    assert!(from_options(&["link.passes=a", "link.passes="]).unwrap().link.stage.passes.is_empty());
}

#[test]
fn an_unknown_key_is_shown_at_its_line() {
    assert_data_eq!(
        from_text("[link]\n\nopt_level = 2").unwrap_err(),
        str![[r#"
unknown key `opt_level` in `link`
 --> my.toml:3:1
  |
3 | opt_level = 2
  | ^^^^^^^^^
  |
  = help: did you mean `opt-level`?
"#]]
    );
}

#[test]
fn each_mistake_gets_its_cause() {
    let nested = format!("link.passes = {}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (text, cause) in [
        ("[optimise]", "did you mean `optimize`?"),
        ("[link]\nheap-bytes = 1", "did you mean `runtime.heap-bytes`?"),
        ("slp = true", "`slp` is not inside a stage"),
        ("[link]\nslp = \"yes\"", "expected a boolean"),
        ("link.opt-level = 4", r#"expected 0, 1, 2, 3, "s" or "z""#),
        ("runtime.scratchpad-bytes = -1", "a number of bytes from"),
        ("runtime.heap-bytes = 1_000_000_000_000", "a number of bytes from"),
        ("version = 2\n[future]", "this release reads `version = 1`"),
        ("[link]\nslp = true\nslp = false", "duplicate key"),
        ("[link]\rslp = true\r", "carriage return"),
        (&nested, "recurs"),
    ] {
        let error = from_text(text).unwrap_err();
        assert!(error.contains(cause) && error.contains("my.toml:"), "{error}");
    }
    assert!(from_options(&["slp=false"]).unwrap_err().contains("expected STAGE.KEY=VALUE"));
}

#[test]
fn a_file_as_editors_save_it_reads_as_a_clean_one_or_names_its_encoding() {
    let clean = from_text(STORED).unwrap();
    for saved in
        [STORED.replace('\n', "\r\n"), format!("\u{feff}{STORED}"), STORED.replace('\n', " \t\n\n")]
    {
        assert_eq!(*from_text(&saved).unwrap(), *clean);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16: Vec<_> = STORED.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [(utf16, "save it as UTF-8"), (vec![b'#'; 2 << 20], "limit of 1 MiB")] {
        fs::write(&file, bytes).unwrap();
        assert!(Plan::load(Some(file.path()), &[]).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn mutated_files_and_options_are_read_or_refused_at_a_place() {
    let edit = (any::<Index>(), 0..3_usize, "[\\[\\]\"=.,#\r\n a9(<é\u{feff}]{0,2}");
    let samples = prop::sample::select(vec![STORED, "link.passes=[function(sroa,gvn), dce]"]);
    let outcome = TestRunner::deterministic().run(
        &(samples, prop::collection::vec(edit, 1..4)),
        |(sample, edits)| {
            let mut letters: Vec<_> = sample.chars().collect();
            for (at, removed, inserted) in edits {
                let at = at.index(letters.len() - removed);
                letters.splice(at..at + removed, inserted.chars());
            }
            let text = String::from_iter(letters);
            let plan = if sample == STORED { from_text(&text) } else { from_options(&[&text]) };
            prop_assert!(plan.err().is_none_or(|error| error.contains(" --> ")));
            Ok(())
        },
    );
    outcome.unwrap();
}

#[test]
fn the_schema_and_the_default_pipeline_have_the_same_described_keys() {
    let (schema, plan) = (pipeline_schema(), from_text(&default_pipeline()).unwrap());
    let sections = schema["properties"].as_object().unwrap().values();
    let keys =
        sections.filter_map(|section| section["properties"].as_object()).flat_map(|it| it.values());
    assert_eq!(keys.filter(|key| key["description"].is_string()).count(), plan.entries().len());
    assert_eq!(schema["properties"]["link"]["additionalProperties"], false);
}
