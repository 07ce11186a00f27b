//! Lays a file and `--set` options over the default pipeline, remembering where each value is from.

use std::{
    collections::BTreeMap,
    fmt,
    ops::Deref,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, de::IntoDeserializer};
use toml::{
    Spanned, Table, Value,
    de::{DeTable, DeValue},
};

use crate::{Error, FORMAT_VERSION, Location, Settings, Source, rewrites, suggestion};

/// The keys whose values are paths. In a file, they are relative to that file.
const PATH_KEYS: [&str; 2] = ["runtime.sources", "runtime.export-lists"];

/// The text of the default pipeline.
pub fn default_pipeline() -> String {
    include_str!("../default.toml").to_owned() + &rewrites::default_lines()
}

/// Validated settings. It dereferences to [`Settings`]: `plan.optimize.slp`.
#[derive(Debug, Clone)]
pub struct Plan {
    settings: Settings,
    entries: Vec<Setting>,
}

/// One key of a [`Plan`].
#[derive(Debug, Clone)]
pub struct Setting {
    pub section: String,
    pub key: String,
    pub value: Value,
    pub default: Value,
    /// Why the default is what it is, unless that is obvious.
    pub reason: Option<String>,
    pub origin: Origin,
    /// Where the value was written.
    pub location: Location,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Default,
    File,
    CommandLine,
}

impl Setting {
    /// As `--set` spells it: `optimize.slp`.
    pub fn name(&self) -> String {
        format!("{}.{}", self.section, self.key)
    }
}

impl Deref for Plan {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Default for Plan {
    fn default() -> Self {
        let source = Source::new("the default pipeline", &default_pipeline());
        let assignments = assignments(&source).expect("the default pipeline is TOML");
        let entries: Vec<_> = assignments
            .into_iter()
            .map(|Assignment { section, key, value }| Setting {
                reason: comment_above(&key.location),
                section: section.value,
                key: key.value,
                default: value.value.clone(),
                value: value.value,
                origin: Origin::Default,
                location: value.location,
            })
            .collect();
        Self { settings: typed(&entries).expect("the default pipeline is complete"), entries }
    }
}

impl Plan {
    /// The default pipeline, then `file`, then each `stage.key=value` of `overrides`.
    pub fn load(file: Option<&Path>, overrides: &[String]) -> Result<Self, Error> {
        let mut plan = Self::default();
        if let Some(file) = file {
            plan.apply_file(&Source::read(file)?, file.parent().unwrap_or(Path::new("")))?;
        }
        for option in overrides {
            plan.apply_option(option)?;
        }
        Ok(plan)
    }

    /// Every key, in the order of the default pipeline.
    pub fn entries(&self) -> &[Setting] {
        &self.entries
    }

    /// Where the value of the key `name`, such as `link.passes`, was written.
    pub fn location(&self, name: &str) -> &Location {
        let entry = self.entries.iter().find(|entry| entry.name() == name);
        &entry.unwrap_or_else(|| panic!("`{name}` is not a setting")).location
    }

    /// Adds the files of `--source` options to `runtime.sources`.
    pub fn add_sources(&mut self, sources: impl IntoIterator<Item = PathBuf>) {
        self.settings.runtime.sources.extend(sources);
    }

    /// Lays a pipeline file that is in `folder` over the plan.
    pub fn apply_file(&mut self, source: &Arc<Source>, folder: &Path) -> Result<(), Error> {
        let assignments = assignments(source)?;
        // A table without keys sets nothing, but its name can still be wrong.
        for (name, value) in parse(source)? {
            if value.get_ref().is_table() {
                self.check_section(&located(source, &name, name.get_ref().to_string()))?;
            }
        }
        for Assignment { section, key, mut value } in assignments {
            let index = self.find(&section, &key)?;
            if PATH_KEYS.contains(&self.entries[index].name().as_str()) {
                for item in value.value.as_array_mut().into_iter().flatten() {
                    if let Value::String(path) = item {
                        *path = folder.join(&path).to_string_lossy().into_owned();
                    }
                }
            }
            self.assign(index, value, Origin::File)?;
        }
        Ok(())
    }

    /// Lays one `stage.key=value` over the plan.
    pub fn apply_option(&mut self, option: &str) -> Result<(), Error> {
        let source = Source::new("--set", option);
        let option = source.text.as_str();
        let part = |start: usize, text: &str| Located {
            value: text.trim().to_owned(),
            location: source.at(start..start + text.len()),
        };
        let parts =
            option.split_once('=').and_then(|(name, text)| Some((name.split_once('.')?, text)));
        let Some(((section, key), text)) = parts else {
            let help = "write it like `--set link.slp=false`".to_owned();
            return Err(source.at(0..option.len()).error("expected STAGE.KEY=VALUE", Some(help)));
        };
        let index = self.find(&part(0, section), &part(section.len() + 1, key))?;
        let text = part(option.len() - text.len(), text);
        let value = unquoted(&text.value, self.entries[index].default.is_array());
        self.assign(index, Located { value, location: text.location }, Origin::CommandLine)
    }

    fn check_section(&self, section: &Located<String>) -> Result<(), Error> {
        let mut known: Vec<_> = self.entries.iter().map(|entry| entry.section.as_str()).collect();
        known.dedup();
        if known.contains(&section.value.as_str()) {
            return Ok(());
        }
        let help = suggestion(&section.value, known.into_iter());
        Err(section.location.error(format!("unknown stage `{section}`"), Some(help)))
    }

    fn find(&self, section: &Located<String>, key: &Located<String>) -> Result<usize, Error> {
        self.check_section(section)?;
        let in_section = |entry: &Setting| entry.section == section.value;
        let found =
            self.entries.iter().position(|entry| in_section(entry) && entry.key == key.value);
        found.ok_or_else(|| {
            let help = match self.entries.iter().find(|entry| entry.key == key.value) {
                Some(elsewhere) => format!("did you mean `{}`?", elsewhere.name()),
                None => {
                    let known = self.entries.iter().filter(|entry| in_section(entry));
                    suggestion(&key.value, known.map(|entry| entry.key.as_str()))
                }
            };
            key.location.error(format!("unknown key `{key}` in `{section}`"), Some(help))
        })
    }

    fn assign(&mut self, index: usize, value: Located<Value>, origin: Origin) -> Result<(), Error> {
        let mut entries = self.entries.clone();
        let entry = &mut entries[index];
        (entry.value, entry.location, entry.origin) = (value.value, value.location, origin);
        self.settings = typed(&entries).map_err(|error| {
            let entry = &entries[index];
            let message = format!("bad value for `{}`: {}", entry.name(), error.message().trim());
            entry.location.error(message, Some(format!("the default is `{}`", entry.default)))
        })?;
        self.entries = entries;
        Ok(())
    }
}

struct Located<T> {
    value: T,
    location: Location,
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(formatter)
    }
}

fn located<S, T>(source: &Arc<Source>, place: &Spanned<S>, value: T) -> Located<T> {
    Located { value, location: source.at(place.span()) }
}

struct Assignment {
    section: Located<String>,
    key: Located<String>,
    value: Located<Value>,
}

fn parse(source: &Arc<Source>) -> Result<DeTable<'_>, Error> {
    DeTable::parse(&source.text).map(Spanned::into_inner).map_err(|error| not_toml(source, &error))
}

fn not_toml(source: &Arc<Source>, error: &toml::de::Error) -> Error {
    let message = format!("not valid TOML: {}", error.message().trim());
    source.at(error.span().unwrap_or(0..0)).error(message, None)
}

/// The `key = value` lines of a pipeline file, from top to bottom.
fn assignments(source: &Arc<Source>) -> Result<Vec<Assignment>, Error> {
    let mut by_position = BTreeMap::new();
    let mut document = parse(source)?;
    if let Some(version) = document.remove("version") {
        check_version(source, version)?;
    }
    for (section, table) in document {
        let DeValue::Table(table) = table.into_inner() else {
            let message = format!("`{}` is not inside a stage", section.get_ref());
            let help = "put each key under a heading, such as `[optimize]`".to_owned();
            return Err(source.at(section.span()).error(message, Some(help)));
        };
        for (key, value) in table {
            let assignment = Assignment {
                section: located(source, &section, section.get_ref().to_string()),
                key: located(source, &key, key.get_ref().to_string()),
                value: located(source, &value, plain(source, value.clone())?),
            };
            by_position.insert(key.span().start, assignment);
        }
    }
    Ok(by_position.into_values().collect())
}

fn plain(source: &Arc<Source>, value: Spanned<DeValue<'_>>) -> Result<Value, Error> {
    Value::deserialize(value.into_deserializer()).map_err(|error| not_toml(source, &error))
}

fn check_version(source: &Arc<Source>, version: Spanned<DeValue<'_>>) -> Result<(), Error> {
    let location = source.at(version.span());
    if plain(source, version)? == Value::Integer(FORMAT_VERSION) {
        return Ok(());
    }
    let help =
        format!("this release reads `version = {FORMAT_VERSION}`; a later one may read more");
    Err(location.error("unknown version of the pipeline format", Some(help)))
}

fn typed(entries: &[Setting]) -> Result<Settings, toml::de::Error> {
    let mut sections = BTreeMap::<_, Table>::new();
    for entry in entries {
        sections.entry(&*entry.section).or_default().insert(entry.key.clone(), entry.value.clone());
    }
    Value::from(sections).try_into()
}

/// A value as typed after `--set`, where the shell has eaten the quotes. A list may be one TOML
/// array, or its items with commas between them.
fn unquoted(text: &str, is_list: bool) -> Value {
    match text.parse() {
        Ok(Value::Array(items)) => Value::Array(items),
        Ok(Value::String(item)) if is_list => vec![item].into(),
        Ok(value) if !is_list => value,
        _ if is_list => {
            let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            list_items(inner.unwrap_or(text)).into()
        }
        _ => text.into(),
    }
}

/// Splits at the commas that are outside brackets, so that `function(sroa,gvn)` is one item.
fn list_items(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |character| {
        match character {
            '(' | '<' => depth += 1,
            ')' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn comment_above(key: &Location) -> Option<String> {
    let lines = key.text_before().lines().rev();
    let mut comment: Vec<_> = lines.map_while(|line| line.strip_prefix("# ")).collect();
    comment.reverse();
    (!comment.is_empty()).then(|| comment.join("\n"))
}
