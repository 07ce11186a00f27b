//! The earlier accesses to each word of memory that a later one could race with.

use std::collections::{HashMap, HashSet};

use super::sync::ReleaseSequence;
use crate::{
    device::{atomicity::Scope, source::Position},
    lanes::Mask,
};

pub const WORD: u64 = 4;
const PAGE: usize = 64;

/// Beside a word's last plain writes, this many reads and atomic accesses are remembered.
const MAX_OTHERS: usize = 8;

/// Some lanes' like accesses to one word.
#[derive(Clone, Copy)]
pub struct Record {
    pub lanes: Mask,
    pub warp: u32,
    pub time: u32,
    pub position: Position,
    /// One bit for each byte of the word.
    pub bytes: u8,
    pub writes: bool,
    /// An atomic access has one.
    pub scope: Option<Scope>,
    /// A write of the value that was there: whichever write a reader sees, it gets the same.
    pub is_repeat: bool,
}

impl Record {
    pub fn is_plain_write(&self) -> bool {
        self.writes && self.scope.is_none()
    }
}

#[derive(Default)]
pub struct Shadow {
    pages: HashMap<u64, usize>,
    words: Vec<Vec<Record>>,
    last_page: Option<(u64, usize)>,
    pub release_sequences: HashMap<u64, ReleaseSequence>,
    /// Those that an instruction of machine code has touched which is known to be atomic.
    pub atomic_words: HashSet<u64>,
}

impl Shadow {
    /// The records of the word with this number.
    pub fn word(&mut self, word: u64) -> &mut Vec<Record> {
        let page = word / PAGE as u64;
        let first = match self.last_page {
            Some((last, first)) if last == page => first,
            _ => *self.pages.entry(page).or_insert_with(|| {
                self.words.resize(self.words.len() + PAGE, Vec::new());
                self.words.len() - PAGE
            }),
        };
        self.last_page = Some((page, first));
        &mut self.words[first + word as usize % PAGE]
    }
}

/// Adds a record, and drops what it makes needless.
pub fn remember(records: &mut Vec<Record>, new: Record) {
    for old in records.iter_mut() {
        let is_like = (old.warp, old.bytes, old.writes, old.scope)
            == (new.warp, new.bytes, new.writes, new.scope);
        if new.is_plain_write() && (!new.is_repeat || old.is_plain_write()) {
            old.bytes &= !new.bytes;
        } else if is_like && (old.time, old.position) == (new.time, new.position) {
            old.lanes |= new.lanes;
            return;
        } else if is_like {
            old.lanes &= !new.lanes;
        }
    }
    records.retain(|old| old.bytes != 0 && old.lanes != 0);
    let mut others = (0..records.len()).filter(|&at| !records[at].is_plain_write());
    // The oldest stay, as do the newest: a stray access is often the first or the last.
    if let (Some(middle), MAX_OTHERS..) = (others.nth(MAX_OTHERS / 2), records.len()) {
        records.remove(middle);
    }
    // Most words only ever get one or two.
    records.reserve_exact(1);
    records.push(new);
}
