//! Export lists: the symbols that a runtime defines for programs, and those it may leave undefined.
//!
//! ```text
//! # A is AMDGPU and N is NVPTX. The rest of a line is LLVM's syntax.
//! AN weak hidden i32 @printf(ptr, ...)
//! A  global @flag = weak hidden addrspace(4) constant i32 0
//! N  import ptr @malloc(i64)
//! ```

use std::{collections::BTreeMap, sync::Arc};

use pipeline_config::{Error, Location, Source, suggestion};
use serde::{Deserialize, Serialize};
use targets::Family;

const KEYWORDS: [&str; 6] = ["weak", "hidden", "protected", "default", "global", "import"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub role: Role,
    pub is_weak: bool,
    pub visibility: Visibility,
    pub shape: Shape,
    /// Where it was listed, as `file:line`.
    pub origin: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Export,
    /// An export that a runtime of the user's own may do without.
    OptionalExport,
    Import,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// What follows `declare` in IR.
    Function(String),
    Variable {
        address_space: u32,
    },
    /// Only the name was given.
    Any,
}

/// The entries for one family, by symbol.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExportList(pub BTreeMap<String, Entry>);

impl ExportList {
    /// The lines of `source` that are for `family`. Every line is checked.
    pub fn parse(source: &Arc<Source>, family: Family) -> Result<Self, Error> {
        let (mut list, mut start) = (Self::default(), 0);
        let mut number = 1;
        for whole in source.text.split_inclusive(['\n', '\r']) {
            let origin = format!("{}:{number}", source.name);
            let is_half_of_crlf =
                whole.ends_with('\r') && source.text[start + whole.len()..].starts_with('\n');
            number += usize::from(!is_half_of_crlf);
            let line = whole.split('#').next().unwrap_or_default().trim_end();
            let location = source.at(start..start + line.len());
            start += whole.len();
            let Some((column, rest)) = first_word(line) else { continue };
            let is_for_family = has_family(column, family, &location)?;
            let (name, entry) = entry(rest, origin, &location)?;
            if is_for_family && let Some(earlier) = list.0.insert(name.into(), entry) {
                let help = format!("remove this line, or the one at {}", earlier.origin);
                let message = format!("`{name}` is listed twice for {family}");
                return Err(location.narrow(name).error(message, Some(help)));
            }
        }
        Ok(list)
    }

    /// Exports `name`, whatever its type, unless the list already says more about it.
    pub fn require(&mut self, name: &str, origin: &str) {
        let entry = self.0.entry(name.into()).or_insert_with(|| Entry {
            role: Role::Export,
            is_weak: false,
            visibility: Visibility::Hidden,
            shape: Shape::Any,
            origin: origin.into(),
        });
        entry.role = Role::Export;
    }

    pub fn make_optional(&mut self) {
        let exports = self.0.values_mut().filter(|entry| entry.role == Role::Export);
        exports.for_each(|entry| entry.role = Role::OptionalExport);
    }

    pub fn exports(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|entry| entry.role != Role::Import)
    }
}

fn first_word(text: &str) -> Option<(&str, &str)> {
    let word = text.split_whitespace().next()?;
    Some((word, text.trim_start()[word.len()..].trim_start()))
}

fn has_family(column: &str, family: Family, line: &Location) -> Result<bool, Error> {
    match column.to_ascii_uppercase().as_str() {
        "AN" | "NA" => Ok(true),
        "A" => Ok(family == Family::Amdgpu),
        "N" => Ok(family == Family::Nvptx),
        _ => {
            let help = "start the line with `A` (AMDGPU), `N` (NVPTX) or `AN` (both)".to_owned();
            Err(line.narrow(column).error(format!("unknown targets `{column}`"), Some(help)))
        }
    }
}

fn entry<'a>(
    mut text: &'a str,
    origin: String,
    line: &Location,
) -> Result<(&'a str, Entry), Error> {
    let mut words = Vec::new();
    while let Some((word, rest)) = first_word(text)
        && let Some(keyword) = KEYWORDS.iter().find(|keyword| keyword.eq_ignore_ascii_case(word))
    {
        words.push(*keyword);
        text = rest;
    }
    if let Some((word, _)) = first_word(text)
        && targets::nearest(word, KEYWORDS).is_some()
        && !["float", "half", "double"].contains(&word)
    {
        let help = suggestion(word, KEYWORDS.into_iter());
        return Err(line.narrow(word).error(format!("unknown word `{word}`"), Some(help)));
    }
    let malformed = || {
        let help = "write a function as `AN hidden i32 @name(ptr, i64)`, and a variable as \
                    `AN global @name = hidden addrspace(1) global i32 0`";
        line.error("expected a function or a variable", Some(help.into()))
    };
    let (result, named) = text.split_once('@').ok_or_else(malformed)?;
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    let (name, rest) = named.split_at(named.find(|letter| !is_name(letter)).ok_or_else(malformed)?);
    let rest = rest.trim_start();
    let shape = match rest.strip_prefix('=') {
        _ if name.is_empty() => return Err(malformed()),
        Some(definition) if words.contains(&"global") && result.is_empty() => {
            words.extend(definition.split_whitespace());
            let space = words
                .iter()
                .take_while(|word| **word != "constant")
                .find_map(|word| word.strip_prefix("addrspace(")?.strip_suffix(')'));
            Shape::Variable {
                address_space: space.unwrap_or("0").parse().map_err(|_| malformed())?,
            }
        }
        None if !result.is_empty() && rest.starts_with('(') && rest.ends_with(')') => {
            Shape::Function(text.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        _ => return Err(malformed()),
    };
    let has = |word| words.contains(&word);
    let role = if has("import") || has("external") { Role::Import } else { Role::Export };
    let visibility = match () {
        () if has("protected") => Visibility::Protected,
        () if has("hidden") => Visibility::Hidden,
        () => Visibility::Default,
    };
    Ok((name, Entry { role, is_weak: has("weak"), visibility, shape, origin }))
}
