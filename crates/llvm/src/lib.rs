//! The boundary to LLVM.
