//! Gives the compile units of flang's debug information a form that ptxas accepts. LLVM's C API cannot change
//! a unit, so this edits the module's text.

use std::collections::HashMap;

use llvm::{Context, Error, Module};
use regex_lite::{Captures, Regex};

/// ptxas optimizes no code that has more debug information than source lines, and stops at the name tables
/// of a second file. clang leaves both out, for which neither flang nor LLVM's C API has a switch.
pub(super) fn as_clang_has_it(text: &str) -> String {
    let edit = |line: &str| {
        let mut line = line.to_owned();
        if line.starts_with('!') && line.contains("= distinct !DICompileUnit(") {
            if !line.contains("nameTableKind: ") {
                line = line.replacen("!DICompileUnit(", "!DICompileUnit(nameTableKind: None, ", 1);
            }
            if line.contains("isOptimized: true") {
                for kind in ["emissionKind: FullDebug", "emissionKind: LineTablesOnly"] {
                    line = line.replace(kind, "emissionKind: DebugDirectivesOnly");
                }
            }
        }
        line
    };
    text.split_inclusive('\n').map(edit).collect()
}

/// ptxas can stop at the second unit that describes optimized code in full. The link optimizes Fortran even
/// at `-O0`, so all its units become one.
pub fn merge<'c>(context: &'c Context, module: &mut Module<'c>) -> Result<(), Error> {
    if module.has_debug_information()
        && module.producers().iter().any(|it| it.contains("flang"))
        && let Some(text) = merged(&module.text())
    {
        *module = context.parse(&module.name(), text.as_bytes())?;
    }
    Ok(())
}

/// The other units stay, with nothing in them.
fn merged(text: &str) -> Option<String> {
    let pattern = |it| Regex::new(it).expect("the pattern is valid");
    let (list, owner) = (pattern(r", globals: (!\d+)"), pattern(r"\b(unit|scope): (!\d+)"));
    let lines = text.lines().filter(|it| it.starts_with('!'));
    let nodes = Vec::from_iter(lines.filter_map(|it| it.split_once(" = ")));
    let is_unit = |node: &str| {
        node.starts_with("distinct !DICompileUnit(language: DW_LANG_Fortran")
            && node.contains("emissionKind: FullDebug")
    };
    let (ids, units): (Vec<_>, Vec<_>) = nodes.iter().copied().filter(|it| is_unit(it.1)).unzip();
    let [first, _, ..] = ids[..] else { return None };

    let nodes: HashMap<_, _> = nodes.into_iter().collect();
    let lists = units.iter().filter_map(|unit| nodes.get(&list.captures(unit)?[1]));
    let variables = lists.filter_map(|it| it.strip_prefix("!{")?.strip_suffix('}'));
    let variables = Vec::from_iter(variables.filter(|it| !it.is_empty())).join(", ");
    let to_first = |found: &Captures<'_>| {
        format!("{}: {}", &found[1], if ids.contains(&&found[2]) { first } else { &found[2] })
    };
    let edit = |line: &str| match line.split_once(" = ") {
        Some((id, _)) if id == first => {
            list.replace(line, "").replacen('(', &format!("(globals: !{{{variables}}}, "), 1)
        }
        Some((id, _)) if ids.contains(&id) => list.replace(line, "").into_owned(),
        _ if line.starts_with('!') => owner.replace_all(line, to_first).into_owned(),
        _ => line.to_owned(),
    };
    Some(text.split_inclusive('\n').map(edit).collect())
}
