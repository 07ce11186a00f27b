//! The runtime's heap as IR. rustc would take many seconds over a static of that size.

use abi::heap::{ARENA, BYTES, GRANULE_BYTES, arena_bytes};
use targets::Family;

/// A module that defines a heap of `bytes`, weakly. Of two such, the first to be linked stays.
pub(crate) fn module(family: Family, bytes: u64) -> String {
    let (global, arena) = (family.capabilities().address_spaces.global, arena_bytes(bytes));
    format!(
        "@{ARENA} = weak hidden addrspace({global}) global [{arena} x i8] zeroinitializer, \
         align {GRANULE_BYTES}\n\
         @{BYTES} = weak hidden addrspace({global}) constant i64 {bytes}, align 8\n"
    )
}
