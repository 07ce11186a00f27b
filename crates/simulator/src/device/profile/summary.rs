//! Adds up the counts of instructions by line and by function.

use std::{collections::BTreeMap, path::Path};

use statistics::{Access, Costs, Counts, Function, Line, Memory, Profile};

use super::{KernelProfile, Tally, add_shape, requests::Pattern};
use crate::device::source::{Facts, Frame};

/// Code from these folders counts for the line that calls it.
const LIBRARY_FOLDERS: [&str; 3] = ["/usr/include/", "/include/c++/", "/lib/clang/"];
/// What the compilers add to a function's name for the regions that they take out of it.
const OUTLINED_MARKS: [&str; 2] = ["_omp_outlined", "..omp_par"];

/// One kernel's profile, from those of all the devices and processes that ran it.
pub fn summarize(parts: &[&KernelProfile]) -> Profile {
    let mut profile = Profile::default();
    let mut functions = BTreeMap::<String, Counts>::new();
    let mut lines = BTreeMap::<(String, u32), Line>::new();
    for part in parts {
        part.shapes.iter().for_each(|&shape| add_shape(&mut profile.shapes, shape));
        let mut latest = BTreeMap::new();
        for (position, tally) in part.tallies() {
            let (frames, mut facts) =
                (part.kernel.source.frames(position), part.kernel.source.facts(position));
            facts.is_runtime |= frames.first().is_some_and(is_in_runtime);
            let (counts, frame) = (counts(tally, facts), own_frame(&frames, &mut latest));
            profile.costs += counts.costs;
            *functions.entry(function_name(&frame.function, &part.kernel.name)).or_default() +=
                counts;
            let file = if frame.line == 0 { String::new() } else { path(&frame) };
            let line = lines.entry((file, frame.line)).or_default();
            line.counts += counts;
            for pattern in tally.patterns.iter().filter(|_| !facts.is_runtime) {
                add_access(&mut line.accesses, pattern);
            }
        }
    }
    profile.functions =
        functions.into_iter().map(|(name, counts)| Function { name, counts }).collect();
    profile.lines = lines.into_iter().map(|((file, line), it)| Line { file, line, ..it }).collect();
    profile
}

fn counts(tally: &Tally, facts: Facts) -> Counts {
    let mut costs = Costs {
        lane_instructions: tally.lanes,
        runtime_instructions: if facts.is_runtime { tally.issues } else { 0 },
        float_operations: tally.lanes * u64::from(facts.float_operations),
        ..Costs::default()
    };
    for Pattern { access, .. } in &tally.patterns {
        if access.memory == Memory::Global {
            costs.global_requests += access.requests;
            costs.global_sectors += access.cost;
            costs.ideal_sectors += access.ideal_cost;
        } else {
            costs.shared_requests += access.requests;
            costs.bank_conflicts += access.cost - access.ideal_cost;
        }
    }
    Counts {
        warp_instructions: tally.issues,
        atomics: tally.atomics,
        barriers: tally.barriers,
        costs,
    }
}

/// The copies that unrolling makes of an access count as one.
fn add_access(all: &mut Vec<Access>, Pattern { access, strides }: &Pattern) {
    let new = Access { stride: strides.winner(), ..access.clone() };
    let key = |it: &Access| (it.memory, it.action, it.bytes, it.stride);
    match all.iter_mut().find(|old| key(old) == key(&new) && old.variable == new.variable) {
        Some(old) => {
            old.requests += new.requests;
            old.lanes += new.lanes;
            old.cost += new.cost;
            old.ideal_cost += new.ideal_cost;
        }
        None => all.push(new),
    }
}

/// For a runtime that does not mark its instructions, and for machine code.
fn is_in_runtime(Frame { function, line, .. }: &Frame) -> bool {
    let has_prefix = abi::entry::PREFIXES.iter().any(|prefix| function.starts_with(prefix));
    *line == 0
        && !function.contains("omp_outlined")
        && (has_prefix || function.contains("devicertl"))
}

fn path(frame: &Frame) -> String {
    let whole = Path::new(&frame.folder).join(&frame.file);
    whole.components().collect::<std::path::PathBuf>().to_string_lossy().into_owned()
}

/// The innermost frame that is in the user's source. `latest` has each function's last such frame.
fn own_frame(frames: &[Frame], latest: &mut BTreeMap<String, Frame>) -> Frame {
    let mut known = frames.iter().filter(|frame| frame.line != 0);
    for frame in known.clone() {
        if !LIBRARY_FOLDERS.iter().any(|folder| path(frame).contains(folder)) {
            latest.insert(frame.function.clone(), frame.clone());
        }
        // clang places a call of a math function in the header that declares its variant. The
        // code before it has computed its arguments, and so has the call's own line.
        if let Some(own) = latest.get(&frame.function) {
            return own.clone();
        }
    }
    known.next_back().or(frames.last()).cloned().unwrap_or_default()
}

fn function_name(symbol: &str, kernel: &str) -> String {
    if symbol.is_empty() || symbol.starts_with(abi::kernel_name::PREFIX) {
        return kernel.to_owned();
    }
    let parent = OUTLINED_MARKS.iter().find_map(|mark| Some(symbol.split_once(mark)?.0));
    parent.filter(|name| !name.is_empty()).unwrap_or(symbol).to_owned()
}
