//! Toolchain discovery, the stages, verification, the cache and the manifest.

pub mod build;
mod cache;
pub mod checkup;
pub mod compiler;
mod error;
mod event;
pub mod exports;
mod files;
mod freshness;
pub mod gpus;
pub mod inspect;
pub mod interrupt;
mod ir;
mod jobs;
pub mod link;
pub mod manifest;
pub mod package;
pub mod process;
mod runtime_dir;
pub mod settings;
pub mod setup;
mod sources;
pub mod stage;
pub mod timings;
pub mod toolchain;
pub mod verify;
mod versions;
pub mod worker;

pub use error::{Error, InstallerError, PackageError, Result, SetupError, ToolchainError};
pub use event::{Event, Observer};
pub use files::{absolute, scratch_folder, write_whole};
pub use jobs::serve_worker;
pub use runtime_dir::RuntimeDir;
pub use sources::Checkout;
