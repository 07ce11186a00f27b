//! Toolchain discovery, the stages, verification, the cache and the manifest.
