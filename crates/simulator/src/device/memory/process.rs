//! The ordinary memory of a process that the simulator has started.

use std::io::{IoSlice, IoSliceMut};

use nix::{
    errno::Errno,
    sys::uio::{RemoteIoVec, process_vm_readv, process_vm_writev},
    unistd::Pid,
};

use crate::fault::{Fault, FaultKind, Outcome};

/// The most ranges that Linux takes in one call.
const MAX_RANGES: usize = 1024;

/// Returns whether the process has all of the range.
pub fn read(process: u32, address: u64, to: &mut [u8]) -> Outcome<bool> {
    let range = RemoteIoVec { base: address as usize, len: to.len() };
    let done =
        process_vm_readv(Pid::from_raw(process as i32), &mut [IoSliceMut::new(to)], &[range]);
    match done {
        Ok(bytes) => Ok(bytes == range.len),
        Err(Errno::EFAULT | Errno::ESRCH) => Ok(false),
        Err(error) => Err(Fault::new(
            FaultKind::Unsupported,
            format!(
                "the simulator may not read the program's memory ({error}); that takes the right \
                 to trace it, as a debugger has"
            ),
        )),
    }
}

/// Returns whether the process let all of the parts be written.
pub fn write(process: u32, parts: &[(u64, &[u8])]) -> bool {
    parts.chunks(MAX_RANGES).all(|parts| {
        let range = |&(address, bytes): &(u64, &[u8])| RemoteIoVec {
            base: address as usize,
            len: bytes.len(),
        };
        let to = Vec::from_iter(parts.iter().map(range));
        let from = Vec::from_iter(parts.iter().map(|(_, bytes)| IoSlice::new(bytes)));
        process_vm_writev(Pid::from_raw(process as i32), &from, &to)
            == Ok(to.iter().map(|it| it.len).sum())
    })
}
