//! Typed settings for each stage of the pipeline.
