//! Descriptions of the GPU families.
