//! Toolchain discovery, the stages, verification, the cache and the manifest.

pub mod checkup;
mod error;
mod event;
mod files;
pub mod gpus;
pub mod inspect;
pub mod link;
mod runtime_dir;
mod sources;
pub mod stage;
pub mod timings;
pub mod toolchain;
pub mod worker;

pub use error::{Error, IoContext, Result};
pub use event::{Event, Observer};
pub use files::write_whole;
pub use runtime_dir::RuntimeDir;
pub use sources::Checkout;
