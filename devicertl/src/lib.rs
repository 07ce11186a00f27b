//! An OpenMP device runtime for AMDGPU and NVPTX.
