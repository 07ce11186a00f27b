//! In machine code some atomic loads and stores are the same instructions as plain ones. Where an
//! access may be atomic, it is taken to be, so that a right program gets no report.

use super::{
    Access,
    shadow::{Shadow, WORD},
    sync::WaveRules,
};
use crate::device::{
    atomicity::{Atomicity, Ordering, Scope},
    memory::{SHARED_WINDOW, window},
};

const RELAXED: Atomicity = Atomicity { ordering: Ordering::Relaxed, scope: Scope::System };

pub fn atomicity(rules: WaveRules, shadow: &mut Shadow, access: &Access) -> Atomicity {
    let Access { address, bytes, atomicity, reads, writes, .. } = *access;
    let is_shared = window(address) == SHARED_WINDOW;
    let mut words = address / WORD..(address + bytes).div_ceil(WORD);
    if atomicity.is_atomic() {
        // A loop of compare-and-swap starts with a plain load, which may have come already. It
        // also serves to update a byte or two, and then writes their neighbours back as they were.
        for word in words {
            if shadow.atomic_words.insert(word) {
                shadow.word(word).retain(|old| old.writes && old.bytes == 0xf && !is_shared);
            }
        }
        return atomicity;
    }
    let mut is_atomic_word = || words.all(|word| shadow.atomic_words.contains(&word));
    let may_be_atomic = match (is_shared, rules.marks_atomic_stores) {
        (true, _) => rules.is_like_flag || is_atomic_word(),
        (false, true) => (reads || bytes < WORD) && is_atomic_word(),
        // No architecture marks a load that is atomic but unordered.
        (false, false) => writes || rules.is_like_flag || is_atomic_word(),
    };
    if may_be_atomic { RELAXED } else { atomicity }
}
