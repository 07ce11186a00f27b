//! `__llvm_rpc_client`, which libomptarget fills in when it serves an image's calls to the host.

/// The offset of the number of ports, which has 32 bits.
pub const PORT_COUNT: usize = 0;
/// The offset of a pointer to the flags by which the host answers: 32 bits for each port.
pub const HOST_FLAGS: usize = 8;
