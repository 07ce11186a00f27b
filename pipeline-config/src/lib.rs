//! Typed settings for each stage of the pipeline.
//!
//! The default pipeline, a user's file and `--set` options are laid over each other in that order,
//! and become one validated [`Plan`].

mod layers;
mod passes;
mod rewrites;
mod schema;
mod settings;
mod source;

pub use layers::{Origin, Plan, Setting, default_pipeline};
pub use passes::{misspelt_pass, pass_names};
pub use rewrites::Rewrites;
pub use schema::{pipeline_schema, target_schema};
pub use settings::{LinkSettings, OptLevel, RuntimeSettings, Settings, Stage, StageSettings};
pub use source::{Error, Location, Source, suggestion};

/// The version of the pipeline file's format.
pub const FORMAT_VERSION: i64 = 1;
