//! Stored version 1 files, which every later release has to open, and their text and pages.

use std::fs;

use report::{Document, bench};
use snapbox::{Data, assert_data_eq};

use super::{fixture, stdout};
use crate::support::devicertl;

const MARKUP: &str = r#"<script>alert("k")</script>&{{ 7*7 }}\u001b[2J"#;

fn expected(name: &str) -> Data {
    Data::read_from(&fixture(name), None).raw()
}

fn stored_bench(edit: impl Fn(String) -> String) -> bench::Results {
    match Document::from_json(&edit(fs::read_to_string(fixture("bench-1.json")).unwrap())) {
        Ok(Document::Bench(results)) => results,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_stored_report_reads_the_same_however_it_was_saved() {
    let clean = fs::read_to_string(fixture("report-1.json")).unwrap();
    let windows = format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [clean.into_bytes(), windows.into_bytes(), wide] {
        fs::write(&file, bytes).unwrap();
        assert_data_eq!(
            stdout(devicertl().args(["report", "--details"]).arg(file.path())),
            expected("report-1.txt")
        );
    }
}

#[test]
fn stored_results_give_their_ratios() {
    let results = stored_bench(|text| text);
    assert_data_eq!(bench::tables(&results) + "\n", expected("bench-1.txt"));
    // Registers are (19 + 1) / (79 + 1) and (11 + 1) / (9 + 1). The baseline has one simulated run.
    let means = serde_json::to_value(&results.overall_means()[0]).unwrap();
    assert!((means["registers"].as_f64().unwrap() - f64::sqrt(0.25 * 1.2)).abs() < 1e-9);
    assert!((means["warp_instructions"].as_f64().unwrap() - 0.5).abs() < 1e-9);
    assert_eq!(Document::from_json(&results.to_json()).unwrap(), Document::Bench(results));
}

#[test]
fn names_stay_text_in_pages_charts_and_terminals() {
    let hostile = MARKUP.replace('"', "\\\"");
    let mut text = fs::read_to_string(fixture("report-1.json")).unwrap();
    for name in ["solver", "gfx90a", "relax", "__kmpc_parallel_60", "Found thread"] {
        assert!(text.contains(name), "{name}");
        text = text.replace(name, &hostile);
    }
    let Ok(Document::Report(report)) = Document::from_json(&text) else { panic!() };
    let results = stored_bench(|text| text.replace("dot", &hostile).replace("sm_90", &hostile));
    for page in [report::render::html(&report), bench::chart(&results)] {
        assert!(
            page.contains("&lt;script&gt;alert(&quot;k&quot;)") && page.contains("&amp;{{ 7*7 }}")
        );
        for forbidden in ["<script", "\u{1b}", "src=", "url(", "<link"] {
            assert!(!page.contains(forbidden), "{forbidden}");
        }
    }
    assert!(!(report::render::details(&report) + &bench::tables(&results)).contains('\u{1b}'));
}
