//! The three kinds of memory, and the flat addresses that cover them all.

mod address;
mod arena;
mod blocks;
mod global;
mod private;
mod shared;

pub use self::{
    address::{
        Action, FUNCTION_WINDOW, PRIVATE_WINDOW, RED_ZONE, SHARED_WINDOW, value_of, window,
        window_of_space,
    },
    arena::Region,
    global::{GlobalMemory, Owner},
    private::PrivateMemory,
    shared::{SharedLayout, SharedMemory},
};
