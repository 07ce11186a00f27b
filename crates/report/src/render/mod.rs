//! Figures as text and as a web page.

mod html;
mod overview;
mod tables;
mod text;

pub use self::{
    html::html,
    text::{comparison_text, details, text},
};
