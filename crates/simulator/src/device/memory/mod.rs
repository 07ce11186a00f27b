//! The three kinds of memory, and the flat addresses that cover them all.

mod address;
mod arena;
mod blocks;
mod global;
mod private;
pub mod process;
mod shared;
mod tenant;
mod unified;

pub use self::{
    address::{
        Action, FUNCTION_WINDOW, PRIVATE_WINDOW, RED_ZONE, SHARED_WINDOW, is_in_arena, value_of,
        window, window_of_space,
    },
    arena::{Arena, Region},
    global::{GlobalMemory, Owner, Part},
    private::PrivateMemory,
    shared::{SharedLayout, SharedMemory},
    tenant::Tenant,
    unified::UnifiedMemory,
};
