//! Reading OpenMP's constructs back from the code that clang 22 makes of them.

pub mod calls;
pub mod carried;
pub mod combiner;
pub mod contexts;
pub mod kernel;
pub mod locals;
pub mod lock_count;
pub mod lock_effects;
pub mod lock_regions;
pub mod numbers;
pub mod reach;
pub mod replication;
pub mod static_loop;
pub mod tree;
pub mod variable_list;
pub mod wrapper;
