//! Text that a user wrote, and errors that point into it.

use std::{
    fs::File,
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is larger than the limit of 1 MiB; is it the right file?", .0.display())]
    TooLarge(PathBuf),
    #[error("{} is not UTF-8 text; save it as UTF-8, not as UTF-16 or in a code page", .0.display())]
    NotUtf8(PathBuf),
    #[error("{}", location.render(message, help.as_deref()))]
    At { location: Location, message: String, help: Option<String> },
}

/// A file, or an option on the command line.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    const MAX_BYTES: u64 = 1 << 20;

    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        Arc::new(Self { name: name.into(), text })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(Self::MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::Read { path: path.into(), cause })?;
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(Error::TooLarge(path.into()));
        }
        let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'));
        Ok(Self::new(path.display().to_string(), text.ok_or_else(|| Error::NotUtf8(path.into()))?))
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Location {
        let span =
            self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        Location { source: Arc::clone(self), span }
    }
}

/// A stretch of a [`Source`].
#[derive(Debug, Clone)]
pub struct Location {
    pub source: Arc<Source>,
    span: Range<usize>,
}

impl Location {
    pub fn line(&self) -> usize {
        self.text_before().matches('\n').count() + 1
    }

    pub(crate) fn text_before(&self) -> &str {
        &self.source.text[..self.span.start]
    }

    /// The first `part` within this stretch, or all of it if there is none.
    pub fn narrow(&self, part: &str) -> Self {
        match self.source.text[self.span.clone()].find(part) {
            Some(offset) => {
                let start = self.span.start + offset;
                self.source.at(start..start + part.len())
            }
            None => self.clone(),
        }
    }

    pub fn error(&self, message: impl Into<String>, help: Option<String>) -> Error {
        Error::At { location: self.clone(), message: message.into(), help }
    }

    fn render(&self, message: &str, help: Option<&str>) -> String {
        let snippet = Snippet::source(&self.source.text)
            .path(&self.source.name)
            .annotation(AnnotationKind::Primary.span(self.span.clone()));
        let group = Level::ERROR.no_name().primary_title(message).element(snippet);
        Renderer::plain().render(&[group.elements(help.map(|help| Level::HELP.message(help)))])
    }
}

/// Advice on an unknown `name`: the nearest of `known`, or else all of them.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match targets::nearest(name, known.clone()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of: {}", known.collect::<Vec<_>>().join(", ")),
    }
}
