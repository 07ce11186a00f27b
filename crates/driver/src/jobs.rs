//! Every kind of job that a worker process can be given.

use crate::{
    build::jobs::{Compile, Export, Optimize},
    inspect::TakeInventory,
    link::{Extract, LinkJob},
    worker::{self, Entry, entry},
};

const JOBS: &[Entry] = &[
    entry::<Compile>(),
    entry::<Optimize>(),
    entry::<Export>(),
    entry::<TakeInventory>(),
    entry::<LinkJob>(),
    entry::<Extract>(),
];

/// The whole life of a worker process: one line of answer to `request`.
pub fn serve_worker(request: &str) -> String {
    worker::serve(request, JOBS)
}
