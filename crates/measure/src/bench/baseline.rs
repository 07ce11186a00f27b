//! The baseline's figures from an earlier run.

use std::path::Path;

use driver::Observer;
use report::{
    Document,
    bench::{Group, Results, Row, Variant},
};
use targets::Arch;

use super::{choice::Runs, kernels::Kernel};
use crate::{Error, Result, load};

/// Its rows for these kernels and architectures. A file may be older than the idioms and the large
/// size, so lacking those is no error.
pub fn stored_rows(
    file: &Path,
    kernels: &[Kernel],
    architectures: &[Arch],
    runs: Runs,
    observer: Observer<'_>,
) -> Result<Vec<Row>> {
    let Document::Bench(Results { size, large_size, mut rows, .. }) = load(file, observer)? else {
        return Err(Error::NotResults(file.into()));
    };
    if size == 0 {
        return Err(Error::NotResults(file.into()));
    } else if runs.simulates && size != runs.size {
        let large = large_size.map(|size| format!(",{size}")).unwrap_or_default();
        return Err(Error::OtherSize { path: file.into(), size: format!("{size}{large}") });
    }
    rows.retain(|row| {
        row.variant == Variant::Baseline
            && kernels.iter().any(|kernel| kernel.name == row.kernel)
            && architectures.iter().any(|arch| arch.name == row.architecture)
    });
    let is_lacking = |kernel: &&Kernel| {
        rows.iter().filter(|row| row.kernel == kernel.name).count() != architectures.len()
    };
    let mut lacking = Vec::new();
    for kernel in kernels.iter().filter(is_lacking) {
        if kernel.group == Group::Kernel {
            return Err(Error::PartialBaseline(file.into()));
        }
        lacking.push(kernel.name.clone());
    }
    let wanted = runs.large_size.filter(|_| runs.simulates);
    if large_size != wanted {
        rows.iter_mut().for_each(|row| row.simulated_large = None);
        lacking.extend(wanted.map(|size| format!("size {size}")));
    }
    if !lacking.is_empty() {
        let (file, lacking) = (file.display(), lacking.join(", "));
        observer
            .warn(format!("{file} has no baseline for {lacking}; the runtime folder gives one"));
    }
    Ok(rows)
}
