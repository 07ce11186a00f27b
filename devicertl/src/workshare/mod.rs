//! Worksharing loops and `distribute`.

pub mod callback_loop;
pub mod counter;
pub mod dispatch;
pub mod doacross;
pub mod partition;
pub mod sequence;
pub mod static_loop;
#[cfg(test)]
mod tests;
mod workers;
