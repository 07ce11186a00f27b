//! The kernel-language extensions of `ompx.h`.

use crate::arch::{self, Axis};
use crate::{barrier, fault::fatal, team::Team};

fn axis(dimension: i32) -> Axis {
    match dimension {
        0 => Axis::X,
        1 => Axis::Y,
        2 => Axis::Z,
        _ => fatal!("an ompx dimension must be 0, 1 or 2"),
    }
}

exports! {
    fn ompx_thread_id(dimension: i32) -> u32 { arch::thread_id_along(axis(dimension)) }
    fn ompx_block_dim(dimension: i32) -> u32 { arch::block_size_along(axis(dimension)) }
    fn ompx_block_id(dimension: i32) -> u32 { arch::block_id_along(axis(dimension)) }
    fn ompx_grid_dim(dimension: i32) -> u32 { arch::grid_size_along(axis(dimension)) }

    // The block's barriers order memory at least as strongly as any ordering asks.
    fn ompx_sync_block(_ordering: i32) { barrier::wait_as_told(Team::WholeBlock) }
    fn ompx_sync_block_acq_rel() { barrier::wait_as_told(Team::WholeBlock) }
    fn ompx_sync_block_divergent(_ordering: i32) { arch::block_barrier() }

    fn ompx_ballot_sync(lanes: u64, vote: i32) -> u64 { arch::ballot(lanes, vote != 0) }
    fn ompx_shfl_down_sync_i(lanes: u64, value: u32, distance: u32, width: u32) -> u32 {
        arch::shuffle_down_within(lanes, value, distance, width)
    }
    fn ompx_shfl_down_sync_f(lanes: u64, value: f32, distance: u32, width: u32) -> f32 {
        f32::from_bits(arch::shuffle_down_within(lanes, value.to_bits(), distance, width))
    }
    fn ompx_shfl_down_sync_l(lanes: u64, value: u64, distance: u32, width: u32) -> u64 {
        arch::in_halves(value, |half| arch::shuffle_down_within(lanes, half, distance, width))
    }
    fn ompx_shfl_down_sync_d(lanes: u64, value: f64, distance: u32, width: u32) -> f64 {
        let shuffle = |half| arch::shuffle_down_within(lanes, half, distance, width);
        f64::from_bits(arch::in_halves(value.to_bits(), shuffle))
    }
}
