//! Runs offload programs without a GPU.
