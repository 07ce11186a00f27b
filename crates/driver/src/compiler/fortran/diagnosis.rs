//! The constructs on which flang 22 stops without a way round, crashes, or loses a result.

use targets::Family;

use super::statements::Statement;
use crate::{
    error::{Construct, Occurrence},
    process::Finished,
};

/// How flang's messages about them end.
const UNIMPLEMENTED: [(&str, Construct); 3] = [
    (
        "dynamically-shaped arrays are not supported yet on the GPU.",
        Construct::DynamicShapeReduction,
    ),
    ("not yet implemented: OMPD_ordered", Construct::FortranDoacross),
    (" in FLUSH construct", Construct::FlushWithClause),
];

type IsDirective = fn(&str) -> bool;

/// Messages that name no cause, and the directives that bring them about.
const OBSCURE: [(&str, IsDirective, Construct); 5] = [
    (
        "lastprivate clause in constructs other than",
        |it| it.contains("distribute") && it.contains("lastprivate("),
        Construct::DistributeLastprivate,
    ),
    ("expected OpenMP construct", |it| it.starts_with("parallelloop"), Construct::ParallelLoop),
    (
        "strictly nested inside `TEAMS`",
        |it| it.starts_with("parallelmas"),
        Construct::RegionInTeams,
    ),
    (
        "does not dominate this use",
        |it| it.contains("teamsloop") && it.contains("reduction("),
        Construct::ArrayReductionOnLoop,
    ),
    (
        "load atomic i0",
        |it| it.starts_with("atomic") && it.contains("capture"),
        Construct::ComplexSwap,
    ),
];

/// What made a front end for `family`, or for the host, fail.
pub fn of_failure(
    end: &Finished,
    family: Option<Family>,
    statements: &[Statement],
) -> Vec<Occurrence> {
    let said = String::from_utf8_lossy(&end.stderr);
    let all = |construct, fits: &dyn Fn(usize) -> bool| {
        let found = statements.iter().enumerate().filter(|&(index, _)| fits(index));
        Vec::from_iter(found.map(|(_, it)| Occurrence { place: it.place.clone(), construct }))
    };
    if let Some(found) = said.lines().find_map(unimplemented) {
        vec![found]
    } else if let Some((_, fits, construct)) = OBSCURE.into_iter().find(|it| said.contains(it.0)) {
        all(construct, &|index| statements[index].directive().is_some_and(fits))
    } else if said.lines().any(|it| it.contains("/ieee_") && it.contains("not an enabled type")) {
        let uses = |index: usize| statements[index].text.starts_with("use");
        let names_it = |index: usize| uses(index) && statements[index].text.contains("ieee_");
        // Or else one of its modules does.
        let is_direct = (0..statements.len()).any(names_it);
        all(Construct::IeeeModule, if is_direct { &names_it } else { &uses })
    } else if said.contains("not yet implemented")
        || said.contains("Semantic errors")
        || said.contains("Could not")
    {
        Vec::new()
    } else if family == Some(Family::Amdgpu) {
        all(Construct::FortranTasks, &|index| is_task_or_sections(statements, index))
    } else if family.is_none() && end.status.code().is_none() {
        let found = |counts_last_loop| {
            all(Construct::BesideDistribute, &|index| {
                has_more_than_its_loop(&statements[index..], counts_last_loop)
            })
        };
        let is_that_crash = said.contains("calculateCanonicalLoopTripCount");
        Some(found(false)).filter(|it| !it.is_empty()).unwrap_or_else(|| found(is_that_crash))
    } else {
        Vec::new()
    }
}

fn unimplemented(line: &str) -> Option<Occurrence> {
    let (_, construct) = UNIMPLEMENTED.into_iter().find(|(words, _)| line.ends_with(words))?;
    Some(Occurrence { place: place_in(line)?, construct })
}

fn place_in(line: &str) -> Option<String> {
    let (file, rest) = line.split_once("loc(\"")?.1.rsplit_once("\":")?;
    Some(format!("{}:{}", unescaped(file), rest.split(':').next()?))
}

/// flang's IR writes a byte of a path as a backslash and two hexadecimal digits.
fn unescaped(path: &str) -> String {
    let mut parts = path.split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(part.bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

/// Whether the source may have a construct that `miscompiled_on_device` finds.
pub fn may_be_miscompiled(statements: &[Statement]) -> bool {
    let mut directives = statements.iter().filter_map(Statement::directive);
    directives
        .any(|it| it.contains("copyprivate(") || it.contains("simd") && it.contains("reduction("))
}

/// `lowered` is flang's own IR for the host, where a region's last line has the place.
pub fn miscompiled_on_device(lowered: &str) -> Vec<Occurrence> {
    let (mut open, mut found) = (Vec::<&str>::new(), Vec::new());
    let is_device = |it: &&str| {
        it.starts_with("omp.target ")
            || it.contains("#omp.declaretarget<") && !it.contains("= (host)")
    };
    for line in lowered.lines().map(str::trim) {
        let closed = line.starts_with('}').then(|| open.pop()).flatten().unwrap_or_default();
        let construct = miscompiled(closed, open.last().unwrap_or(&""));
        if let Some(construct) = construct.filter(|_| open.iter().any(is_device)) {
            found.extend(place_in(line).map(|place| Occurrence { place, construct }));
        }
        open.extend(line.ends_with('{').then_some(line));
    }
    found
}

/// These are the first lines of two operations.
fn miscompiled(operation: &str, parent: &str) -> Option<Construct> {
    // The loop's own copy would be an argument of its region.
    let misses_the_copy =
        |reduction: &str| !reduction.split(" -> ").next().is_some_and(|it| it.contains(" %arg"));
    if operation.starts_with("omp.single") && operation.contains("copyprivate(") {
        Some(Construct::FortranCopyprivate)
    } else if operation.starts_with("omp.simd") && parent.starts_with("omp.wsloop") {
        operation
            .split("byref @")
            .skip(1)
            .any(misses_the_copy)
            .then_some(Construct::ArrayReductionOnSimd)
    } else {
        None
    }
}

fn is_task_or_sections(statements: &[Statement], index: usize) -> bool {
    let is_on_device = || {
        let earlier = statements[..=index].iter().rev().filter_map(Statement::directive);
        earlier.filter(|it| it.contains("target")).take(1).any(|it| !it.starts_with("end"))
    };
    statements[index].directive().is_some_and(|directive| {
        let name = directive.trim_start_matches("target").trim_start_matches("parallel");
        let is_task = name.starts_with("task") && !["taskwait", "taskyield"].contains(&name);
        (is_task || name.starts_with("sections")) && is_on_device()
    })
}

/// Whether these start with a `teams` construct that holds one `distribute`, and statements beside it.
/// A loop that ends the construct may be that one or another: `counts_last_loop` takes it for another.
fn has_more_than_its_loop(statements: &[Statement], counts_last_loop: bool) -> bool {
    let is = |it: &Statement, start: &str| {
        it.directive().is_some_and(|it| it.replace("target", "").starts_with(start))
    };
    let shares_out = |it: &&Statement| is(it, "distribute") || is(it, "loop");
    let length = statements.iter().position(|it| is(it, "endteams")).unwrap_or_default();
    let [teams, first, .., last] = &statements[..length] else { return false };
    let ends_loop =
        last.text.starts_with("enddo") || is(last, "enddistribute") || is(last, "endloop");
    is(teams, "teams")
        && !(is(teams, "teamsdistribute") || is(teams, "teamsloop"))
        && (counts_last_loop || !(shares_out(&first) && ends_loop))
        && statements[..length].iter().filter(shares_out).count() == 1
}

/// The `do concurrent` loops with `reduce`. As a kernel one loses its result, and inside one it crashes flang.
pub fn concurrent_reductions(statements: &[Statement]) -> Vec<Occurrence> {
    let reduces = |it: &&Statement| {
        let control = it.text.strip_prefix("do").unwrap_or_default();
        control
            .trim_start_matches(|it: char| it.is_ascii_digit() || it == ',')
            .starts_with("concurrent(")
            && control.contains(")reduce(")
    };
    let construct = Construct::ConcurrentReduction;
    statements
        .iter()
        .filter(reduces)
        .map(|it| Occurrence { place: it.place.clone(), construct })
        .collect()
}
