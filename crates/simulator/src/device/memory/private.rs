//! The stacks of a warp's lanes, interleaved by words as on hardware. Every lane sees its own at
//! the same addresses.

use std::{ops::Range, rc::Rc};

use super::address::{Action, RED_ZONE};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    lanes::{Mask, lanes, low_bits},
    protocol::GARBAGE,
};

/// The most that a thread's stack may hold, with the gaps between its objects.
const MAX_STACK_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct PrivateMemory {
    width: usize,
    /// Word `w` of lane `l` is at `w * width + l`.
    words: Vec<u64>,
    /// For each byte, the lanes in which it belongs to a live object.
    owners: Vec<Mask>,
    /// The live objects that have names, each with its lanes.
    named: Vec<(Range<u64>, Mask, Rc<str>)>,
}

impl PrivateMemory {
    /// Makes it empty, and keeps its buffers.
    pub fn reset(&mut self, width: usize) {
        self.width = width;
        self.words.clear();
        self.owners.clear();
        self.named.clear();
    }

    /// Makes an object, which starts on a word.
    pub fn allocate(&mut self, range: Range<u64>, mask: Mask) -> Outcome {
        if range.end > MAX_STACK_BYTES {
            let detail = format!("a thread needs more than {MAX_STACK_BYTES} bytes of stack");
            return Err(Fault::new(FaultKind::StackOverflow, detail));
        }
        let (start, end) = (range.start as usize, range.end as usize);
        if end > self.owners.len() {
            self.owners.resize(end, 0);
            self.words.resize(end.div_ceil(8) * self.width, 0);
        }
        self.owners[start..end].iter_mut().for_each(|owners| *owners |= mask);
        let garbage = u64::from_le_bytes([GARBAGE; 8]);
        for word in start / 8..end.div_ceil(8) {
            let row = &mut self.words[word * self.width..][..self.width];
            if mask == low_bits(self.width as u32) {
                row.fill(garbage);
            } else {
                lanes(mask).for_each(|lane| row[lane] = garbage);
            }
        }
        Ok(())
    }

    pub fn name(&mut self, range: Range<u64>, mask: Mask, name: Rc<str>) {
        self.named.push((range, mask, name));
    }

    pub fn release(&mut self, range: Range<u32>, mask: Mask) {
        self.named.retain_mut(|(object, lanes, _)| {
            *lanes &= if object.start >= range.start.into() { !mask } else { !0 };
            *lanes != 0
        });
        let owners = self.owners.iter_mut().take(range.end as usize).skip(range.start as usize);
        owners.for_each(|owners| *owners &= !mask);
    }

    #[inline]
    pub fn holds(&self, offset: u32, bytes: u64, mask: Mask) -> bool {
        let owners = |at: u64| *self.owners.get(at as usize).unwrap_or(&0);
        mask & !(owners(offset.into()) & owners(u64::from(offset) + bytes - 1)) == 0
    }

    #[inline]
    pub fn check(&self, offset: u32, bytes: u64, mask: Mask, action: Action) -> Outcome {
        if self.holds(offset, bytes, mask) {
            Ok(())
        } else {
            Err(self.stray(offset, bytes, mask, action))
        }
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The word of every lane that holds a range, and the range's first bit, if one word holds it.
    #[inline]
    pub fn row(&mut self, offset: u32, bytes: u64) -> Option<(&mut [u64], u32)> {
        let row = &mut self.words[offset as usize / 8 * self.width..][..self.width];
        (u64::from(offset % 8) + bytes <= 8).then_some((row, offset % 8 * 8))
    }

    #[inline]
    pub fn read(&mut self, lane: usize, offset: u32, bytes: u64) -> u64 {
        match self.row(offset, bytes) {
            Some((row, shift)) => row[lane] >> shift & low_bits(bytes as u32 * 8),
            None => (0..bytes as u32).rfold(0, |all, i| all << 8 | self.read(lane, offset + i, 1)),
        }
    }

    #[inline]
    pub fn write(&mut self, lane: usize, offset: u32, bytes: u64, value: u64) {
        match self.row(offset, bytes) {
            Some((row, shift)) => {
                row[lane] ^= (row[lane] ^ value << shift) & low_bits(bytes as u32 * 8) << shift;
            }
            None => {
                (0..bytes as u32).for_each(|i| self.write(lane, offset + i, 1, value >> (8 * i)))
            }
        }
    }

    #[cold]
    fn stray(&self, offset: u32, bytes: u64, mask: Mask, action: Action) -> Box<Fault> {
        let at = i64::from(offset as i32);
        let distance =
            |range: &Range<u64>| at.abs_diff(at.clamp(range.start as i64, range.end as i64));
        // Further off, an object with no name may be nearer.
        let near = self
            .named
            .iter()
            .filter(|(range, lanes, _)| lanes & mask != 0 && distance(range) <= RED_ZONE / 2);
        let place = match near.min_by_key(|(range, ..)| distance(range)) {
            Some((Range { start, end }, _, name)) => {
                format!("offset {} of `{name}` ({} bytes)", at - *start as i64, end - start)
            }
            None => format!(
                "offset {at} of the thread's stack, outside its live local variables (no thread \
                 can reach another's)"
            ),
        };
        Fault::new(FaultKind::PrivateOutOfBounds, format!("{action} of {bytes} bytes at {place}"))
    }
}
