//! Text on the host's standard streams.

pub fn write_error(_text: &'static str) {}
