//! The launches that libomptarget makes of a kernel with no clauses.

/// The most teams that it starts, however long the loop is.
pub const AMDGPU_TEAMS_PER_UNIT: u32 = 4;
pub const NVPTX_TEAMS: u32 = 3200;

/// The size of a team, which is also the bound that the compilers give the kernel.
pub const AMDGPU_THREADS: u32 = 256;
pub const NVPTX_THREADS: u32 = 128;
