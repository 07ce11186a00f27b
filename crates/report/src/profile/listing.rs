//! Source files with the figures of their lines.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use serde::Serialize;
use statistics::{Counts, Statistics};

use super::{findings::Finding, tables, words};

/// A longer file is shown only this far around the lines that ran.
const WHOLE_FILE_LINES: usize = 200;
const CONTEXT: u32 = 5;
const MAX_SOURCE_BYTES: u64 = 16 << 20;
const MAX_LINE_CHARACTERS: usize = 400;

#[derive(Serialize)]
pub struct Listing {
    pub path: String,
    /// Why its text is not shown.
    problem: Option<String>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    number: u32,
    follows_gap: bool,
    text: String,
    cells: Option<[String; 10]>,
    /// Its instructions, as a percentage of the costliest line's.
    heat: f64,
    notes: Vec<String>,
}

/// The costliest file first.
pub fn of(run: &Statistics, findings: &[Finding]) -> Vec<Listing> {
    let mut files = BTreeMap::<&str, BTreeMap<u32, Counts>>::new();
    let all = run.kernels.iter().flat_map(|kernel| &kernel.profile).flat_map(|it| &it.lines);
    for line in all.filter(|line| line.line != 0) {
        *files.entry(&line.file).or_default().entry(line.line).or_default() += line.counts;
    }
    let instructions = |counts: &Counts| counts.warp_instructions;
    let hottest = files.values().flat_map(BTreeMap::values).map(instructions).max().unwrap_or(0);
    let mut files = Vec::from_iter(files);
    files
        .sort_by_key(|(_, lines)| std::cmp::Reverse(lines.values().map(instructions).sum::<u64>()));
    let whole = tables::total(run).warp_instructions;

    let listing = |(path, counted): (&str, BTreeMap<u32, Counts>)| {
        let source = read(Path::new(path));
        let text = Vec::from_iter(source.iter().flat_map(|source| source.lines()));
        let notes =
            Vec::from_iter(findings.iter().filter_map(|it| Some((line_in(it, path)?, &it.text))));
        let marked = counted.keys().copied().chain(notes.iter().map(|&(line, _)| line));
        let mut previous = 0;
        let row = |number: u32| Row {
            number,
            follows_gap: std::mem::replace(&mut previous, number) + 1 != number,
            text: text.get(number as usize - 1).map(|line| shown(line)).unwrap_or_default(),
            cells: counted.get(&number).map(|&counts| tables::cells(counts, whole, run)),
            heat: 100.0 * words::share(counted.get(&number).map_or(0, instructions), hottest),
            notes: notes
                .iter()
                .filter(|(line, _)| *line == number)
                .map(|(_, it)| (*it).clone())
                .collect(),
        };
        let rows = numbers(marked, text.len()).into_iter().map(row).collect();
        Listing { path: path.to_owned(), problem: source.as_ref().err().cloned(), rows }
    };
    files.into_iter().map(listing).collect()
}

/// A finding's line, if it is in this file. A directive knows only the path that the compiler got.
pub fn line_in(finding: &Finding, path: &str) -> Option<u32> {
    let (file, line) = finding.place.as_ref()?;
    Path::new(path).ends_with(file.trim_start_matches("./")).then_some(*line)
}

fn numbers(marked: impl Iterator<Item = u32>, length: usize) -> BTreeSet<u32> {
    let mut numbers =
        BTreeSet::from_iter((1..=length as u32).filter(|_| length <= WHOLE_FILE_LINES));
    for line in marked {
        numbers.insert(line);
        numbers.extend(
            line.saturating_sub(CONTEXT).max(1)..=line.saturating_add(CONTEXT).min(length as u32),
        );
    }
    numbers
}

fn read(path: &Path) -> Result<String, String> {
    let found = fs::metadata(path).map_err(|error| error.to_string())?;
    if !found.is_file() || found.len() > MAX_SOURCE_BYTES {
        return Err(format!("it is not a file of at most {} MiB", MAX_SOURCE_BYTES >> 20));
    }
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// With spaces for its tabs.
fn shown(line: &str) -> String {
    let mut characters = Vec::new();
    for character in line.chars().take(MAX_LINE_CHARACTERS) {
        match character {
            '\t' => characters.resize((characters.len() + 1).next_multiple_of(8), ' '),
            _ => characters.push(character),
        }
    }
    characters.extend(line.chars().nth(MAX_LINE_CHARACTERS).map(|_| '…'));
    String::from_iter(characters)
}

#[test]
fn a_long_file_is_cut_to_what_ran() {
    assert_eq!(Vec::from_iter(numbers([2].into_iter(), 3)), [1, 2, 3]);
    assert_eq!(Vec::from_iter(numbers([9].into_iter(), 0)), [9]);
    let shown = Vec::from_iter(numbers([2, 999].into_iter(), 1000));
    assert_eq!(shown, [1, 2, 3, 4, 5, 6, 7, 994, 995, 996, 997, 998, 999, 1000]);
}
