//! Finds and claims runs of granules in a bitmap, without locks.
//!
//! There are no size classes: one bit stands for one granule, and a block is any run of set bits,
//! so whatever is freed can serve a request of any size. No thread ever waits for another, which
//! keeps lanes in lockstep safe.

/// Granules that one word of the bitmap covers.
pub const WORD_BITS: u32 = u32::BITS;

/// The words of a bitmap, changed atomically.
pub trait Words: Copy {
    /// Sets `bits` in word `index` and returns its previous value.
    fn set(self, index: u32, bits: u32) -> u32;
    /// Clears `bits` in word `index`.
    fn clear(self, index: u32, bits: u32);
}

/// Claims `count` adjacent granules below `capacity` and returns the first. The search goes up from
/// `hint`, then once more from the bottom. `count` is at least 1, and no argument passes 2^31.
pub fn claim(words: impl Words, capacity: u32, hint: u32, count: u32) -> Option<u32> {
    let mut start = hint;
    let mut has_wrapped = false;
    loop {
        if start + count > capacity {
            if has_wrapped {
                return None;
            }
            has_wrapped = true;
            start = 0;
            continue;
        }
        match claim_at(words, start, start + count) {
            Ok(()) => return Some(start),
            Err(next) => start = next,
        }
    }
}

/// Claims exactly `start..end`, or leaves the bitmap as it was and says where to try next.
///
/// It works downwards. Rivals for one range then meet at their first step and all but one move
/// clear of it; working upwards, each would step into the path of the winner and undo it.
fn claim_at(words: impl Words, start: u32, end: u32) -> Result<(), u32> {
    let mut claimed_from = end;
    loop {
        let piece = Piece::top_of(start, claimed_from);
        let before = words.set(piece.index, piece.bits);
        let clash = before & piece.bits;
        if clash != 0 {
            words.clear(piece.index, piece.bits & !before);
            release(words, claimed_from, end);
            let highest = clash.ilog2();
            return Err(piece.index * WORD_BITS + highest + (before >> highest).trailing_ones());
        }
        claimed_from = piece.start;
        if claimed_from == start {
            return Ok(());
        }
    }
}

/// Gives back the granules `start..end`.
pub fn release(words: impl Words, start: u32, mut end: u32) {
    while end != start {
        let piece = Piece::top_of(start, end);
        words.clear(piece.index, piece.bits);
        end = piece.start;
    }
}

/// The part of a range that lies in one word.
struct Piece {
    index: u32,
    bits: u32,
    start: u32,
}

impl Piece {
    fn top_of(start: u32, end: u32) -> Self {
        let last = end - 1;
        let index = last / WORD_BITS;
        let start = start.max(index * WORD_BITS);
        let up_to_last = u32::MAX >> (WORD_BITS - 1 - last % WORD_BITS);
        Self { index, bits: up_to_last & (u32::MAX << (start % WORD_BITS)), start }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    use std::vec::Vec;

    use super::*;

    struct Bitmap(Vec<AtomicU32>);

    impl Bitmap {
        fn new(capacity: u32) -> Self {
            Self((0..capacity.div_ceil(WORD_BITS)).map(|_| AtomicU32::new(0)).collect())
        }

        fn is_set(&self, granule: u32) -> bool {
            self.0[(granule / WORD_BITS) as usize].load(SeqCst) >> (granule % WORD_BITS) & 1 == 1
        }
    }

    impl Words for &Bitmap {
        fn set(self, index: u32, bits: u32) -> u32 {
            self.0[index as usize].fetch_or(bits, SeqCst)
        }

        fn clear(self, index: u32, bits: u32) {
            self.0[index as usize].fetch_and(!bits, SeqCst);
        }
    }

    /// A linear congruential generator: a value below `limit`.
    fn below(state: &mut u64, limit: u32) -> u32 {
        *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*state >> 33) as u32 % limit
    }

    #[test]
    fn claims_succeed_exactly_when_a_run_is_free() {
        for seed in 0..100 {
            let random = &mut { seed };
            let capacity = 1 + below(random, 400);
            let bitmap = Bitmap::new(capacity);
            let mut taken = std::vec![false; capacity as usize];
            let mut blocks = Vec::new();
            for _ in 0..200 {
                if !blocks.is_empty() && below(random, 3) == 0 {
                    let (start, end) =
                        blocks.swap_remove(below(random, blocks.len() as u32) as usize);
                    release(&bitmap, start, end);
                    taken[start as usize..end as usize].fill(false);
                } else {
                    let largest = [4, 100][below(random, 2) as usize];
                    let count = 1 + below(random, largest);
                    let fits = taken.windows(count as usize).any(|run| !run.contains(&true));
                    let found = claim(&bitmap, capacity, below(random, 2 * capacity), count);
                    assert_eq!(found.is_some(), fits, "seed {seed}");
                    if let Some(start) = found {
                        let run = &mut taken[start as usize..(start + count) as usize];
                        assert!(!run.contains(&true), "seed {seed}");
                        run.fill(true);
                        blocks.push((start, start + count));
                    }
                }
                assert!(
                    (0..capacity).all(|at| bitmap.is_set(at) == taken[at as usize]),
                    "seed {seed}"
                );
            }
        }
    }

    #[test]
    fn rival_threads_never_share_a_granule_and_leak_none() {
        const CAPACITY: u32 = 1000;
        let bitmap = Bitmap::new(CAPACITY);
        let owners: Vec<_> = (0..CAPACITY).map(|_| AtomicU32::new(0)).collect();
        std::thread::scope(|scope| {
            for thread in 1..=4 {
                let (bitmap, owners) = (&bitmap, &owners);
                scope.spawn(move || {
                    let random = &mut u64::from(thread);
                    for _ in 0..5000 {
                        let count = 1 + below(random, 90);
                        let Some(start) = claim(bitmap, CAPACITY, 0, count) else { continue };
                        let run = &owners[start as usize..(start + count) as usize];
                        assert!(run.iter().all(|owner| owner.swap(thread, SeqCst) == 0));
                        assert!(run.iter().all(|owner| owner.swap(0, SeqCst) == thread));
                        release(bitmap, start, start + count);
                    }
                });
            }
        });
        assert_eq!(claim(&bitmap, CAPACITY, 0, CAPACITY), Some(0));
    }
}
