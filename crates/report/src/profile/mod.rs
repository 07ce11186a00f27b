//! What a simulated run executed, for people and for `compare`.

pub(crate) mod figures;
mod findings;
mod listing;
mod page;
mod tables;
mod text;
mod words;

pub use self::{page::page, text::text};
