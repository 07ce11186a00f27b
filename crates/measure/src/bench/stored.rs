//! Results that were measured before.

use std::path::PathBuf;

use driver::Observer;
use report::{Document, bench::Results};

use crate::{Error, Result, load};

/// Joins at most one `bench.json` and any number of results files from GPUs.
pub fn read(files: &[PathBuf], observer: Observer<'_>) -> Result<Results> {
    let (mut simulated, mut from_gpus) = (None, Vec::new());
    for path in files {
        match load(path, observer)? {
            Document::Bench(results) if results.size == 0 => from_gpus.push(results),
            Document::Bench(_) if simulated.is_some() => {
                return Err(Error::SecondSimulation(path.clone()));
            }
            Document::Bench(results) => simulated = Some(results),
            other => return Err(Error::OtherKind { path: path.clone(), kind: other.kind() }),
        }
    }
    let mut all = simulated.unwrap_or_default();
    from_gpus.into_iter().for_each(|results| all.add_gpu_runs(results));
    Ok(all)
}
