//! Tables and templates, in which names from a file stay text.

use comfy_table::{CellAlignment, presets};
use minijinja::{AutoEscape, Environment};
use serde::Serialize;

/// Rows of text under a header. The first `labels` columns are words, and the rest figures.
#[derive(Serialize)]
pub(crate) struct Table<Title = &'static str> {
    pub header: Vec<Title>,
    pub labels: usize,
    pub rows: Vec<Vec<String>>,
}

impl<Title: AsRef<str>> Table<Title> {
    /// Aligned for a terminal, and valid Markdown.
    pub fn markdown(&self) -> String {
        let mut table = comfy_table::Table::new();
        let text = |cell: &str| printable(cell).replace('|', "\\|");
        table.load_preset(presets::ASCII_MARKDOWN);
        table.set_header(self.header.iter().map(|title| text(title.as_ref())));
        for row in &self.rows {
            table.add_row(row.iter().map(|cell| text(cell)));
        }
        for column in table.column_iter_mut().skip(self.labels) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table.to_string()
    }
}

/// A name from a file, without the control characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A figure, or a dash for one that is not known.
pub(crate) fn cell(figure: Option<impl ToString>) -> String {
    figure.map_or_else(|| "-".to_owned(), |figure| figure.to_string())
}

/// Fills in an HTML or SVG template, in which every value stays text.
pub(crate) fn fill(template: &str, values: impl Serialize) -> String {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    let page = environment.render_str(template, values).expect("the template fits its values");
    // XML has no way to write a control character.
    page.lines().map(printable).collect::<Vec<_>>().join("\n")
}
