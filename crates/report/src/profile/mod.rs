//! What a simulated run executed, for people and for `compare`.

pub(crate) mod figures;
