//! Figures from programs, device images and runtime builds.
