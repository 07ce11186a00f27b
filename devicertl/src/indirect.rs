//! The device versions of `declare target indirect` functions.

use crate::arch;
use abi::environment::IndirectCall;

/// The device function for a host function's address. Any other address is returned as it is.
pub fn lookup(function: usize) -> usize {
    let environment = arch::device_environment();
    if environment.indirect_call_table == 0 {
        return function;
    }
    let (entries, count) = (environment.indirect_call_table, environment.indirect_call_count);
    // SAFETY: libomptarget wrote that many entries there, and never changes them.
    let table =
        unsafe { core::slice::from_raw_parts(entries as *const IndirectCall, count as usize) };
    table
        .binary_search_by_key(&function, |entry| entry.host)
        .map_or(function, |row| table[row].device)
}
