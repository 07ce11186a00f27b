//! Descriptions of the GPU families, read from the TOML files beside this crate.

mod arch;
mod capabilities;
mod compute_unit;
mod family;
mod limits;
mod target_id;

pub use arch::Arch;
pub use capabilities::{AddressSpaces, Capabilities, Driver, Gpu, Scopes, StructorKernels};
pub use compute_unit::ComputeUnit;
pub use family::{ArchGroup, Description, Family};
pub use limits::Limit;
pub use target_id::{Modes, TargetId};

/// A name that is not known, with what the user may have meant.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{name}`; {help}")]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    help: String,
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing is quadratic, and nothing this long is a slip of the finger.
    if name.len() > 200 {
        return None;
    }
    let name = name.to_ascii_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            let spelling = candidate.to_ascii_lowercase();
            let distance = strsim::damerau_levenshtein(&name, &spelling);
            (distance, strsim::jaro_winkler(&name, &spelling), candidate)
        })
        .filter(|&(distance, likeness, _)| distance <= name.len().div_ceil(3) || likeness > 0.85)
        .min_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)))
        .map(|(_, _, candidate)| candidate)
}
