//! Shuffles, votes and barriers among the lanes of a warp.

use super::{
    group::Group,
    stepper::{Flow, Stepper},
    warp::Offer,
};
use crate::{
    device::Wait,
    fault::{Fault, FaultKind, Outcome},
    ir::code::{Dpp, Exchange, Reduction, Shuffle, Slot},
    lanes::{MAX_LANES, Mask, lanes},
};

/// What a lane reads from one that takes no part in a shuffle.
const UNDEFINED: u64 = 0xa5a5_a5a5;

impl Stepper<'_> {
    pub fn exchange(
        &mut self,
        to: Slot,
        kind: Exchange,
        members: Option<Slot>,
        from: [Slot; 3],
    ) -> Outcome<Flow> {
        let (mask, from) = (self.group.mask, from.map(|slot| self.row(slot)));
        let (members, row) =
            (members.map(|slot| self.row(slot)), to.plus(self.group.frame.first_row as usize));
        let offer = |lane: usize| Offer {
            kind,
            members: members.map_or(mask, |members| members[lane].get()),
            values: from.map(|row| row[lane].get()),
            row,
        };
        self.warp.offers.resize(MAX_LANES, offer(0));
        lanes(mask).for_each(|lane| self.warp.offers[lane] = offer(lane));
        if let Some(lane) = lanes(mask).find(|&lane| offer(lane).members >> lane & 1 == 0) {
            self.turn.blame(1 << lane);
            let detail =
                format!("the member mask {:#x} leaves out the lane itself", offer(lane).members);
            return Err(Fault::new(FaultKind::InvalidBarrier, detail));
        }
        let live = self.warp.live;
        if members.is_none() || lanes(mask).all(|lane| offer(lane).members & live == mask) {
            self.complete(mask);
            return Ok(Flow::Next);
        }
        self.warp.offering |= mask;
        self.complete_exchanges();
        self.group.position += 1;
        self.group.wait = Wait::Lanes;
        if let Some(done) = self.group.split_off_done(self.warp.offering) {
            self.warp.insert(done);
        }
        Ok(Flow::Moved)
    }

    /// Carries out each exchange whose live members have all come, from whatever position.
    pub fn complete_exchanges(&mut self) {
        let before = self.warp.offering;
        let mut unseen = before;
        while let Some(first) = lanes(unseen).next() {
            let Offer { kind, members, .. } = self.warp.offers[first];
            let is_alike = |&lane: &usize| {
                self.warp.offers[lane].kind == kind && self.warp.offers[lane].members == members
            };
            let present = lanes(unseen).filter(is_alike).fold(0, |all, lane| all | 1 << lane);
            unseen &= !present;
            if present == members & self.warp.live {
                self.complete(present);
                self.warp.offering &= !present;
            }
        }
        let offering = self.warp.offering;
        if offering != before {
            for mut group in std::mem::take(&mut self.warp.groups) {
                if let Some(done) = group.split_off_done(offering) {
                    self.warp.insert(done);
                }
                self.warp.insert(group);
            }
        }
    }

    fn complete(&mut self, members: Mask) {
        let (offers, first) = (&self.warp.offers, members.trailing_zeros() as usize);
        if offers[first].kind == Exchange::Barrier {
            return self.turn.warp_barrier(members, self.warp.live);
        }
        let width = self.warp_size as u64;
        let of = |lane: u64| (members >> lane & 1 != 0).then(|| offers[lane as usize].values[0]);
        let having = |value| {
            lanes(members).fold(0, |all, l| all | Mask::from(offers[l].values[0] == value) << l)
        };
        let votes = members & !having(0);
        for lane in lanes(members) {
            let Offer { kind, values: [own, selector, bounds], row, .. } = offers[lane];
            let result = match kind {
                Exchange::Barrier | Exchange::Ballot => votes,
                Exchange::All => (votes == members).into(),
                Exchange::Any => (votes != 0).into(),
                Exchange::Uniform => (votes == 0 || votes == members).into(),
                Exchange::Match => having(own),
                Exchange::Reduce(reduction) => {
                    let values = lanes(members).map(|it| offers[it].values[0] as u32);
                    values.reduce(|all, it| combine(reduction, all, it)).map_or(own, u64::from)
                }
                Exchange::FirstLane => offers[first].values[0],
                Exchange::ReadLane => of(offers[first].values[1] % width).unwrap_or(0),
                Exchange::Permute => of(selector / 4 % width).unwrap_or(0),
                Exchange::Dpp(Dpp { control, rows, banks, zeroes }) => {
                    let is_enabled = rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 != 0;
                    let moved = dpp_source(control.into(), lane as u64).and_then(of);
                    moved.or(zeroes.then_some(0)).filter(|_| is_enabled).unwrap_or(selector)
                }
                Exchange::Shuffle(mode) => {
                    of(source_lane(mode, lane as i64, selector as i64, bounds as i64))
                        .unwrap_or(UNDEFINED)
                }
            };
            self.row_in(row, 0)[lane].set(result);
        }
    }
}

fn combine(reduction: Reduction, left: u32, right: u32) -> u32 {
    match reduction {
        Reduction::Add => left.wrapping_add(right),
        Reduction::And => left & right,
        Reduction::Or => left | right,
        Reduction::Xor => left ^ right,
        Reduction::Min => (left as i32).min(right as i32) as u32,
        Reduction::Max => (left as i32).max(right as i32) as u32,
        Reduction::UnsignedMin => left.min(right),
        Reduction::UnsignedMax => left.max(right),
    }
}

/// The lane that `shfl` reads: the lane itself, where the one asked for is out of its segment.
fn source_lane(mode: Shuffle, lane: i64, selector: i64, bounds: i64) -> u64 {
    let (selector, clamp, segment) = (selector & 31, bounds & 31, bounds >> 8 & 31);
    let limit = lane & segment | clamp & !segment;
    let source = match mode {
        Shuffle::Up => lane - selector,
        Shuffle::Down => lane + selector,
        Shuffle::Butterfly => lane ^ selector,
        Shuffle::Index => lane & segment | selector & !segment,
    };
    let is_inside = if mode == Shuffle::Up { source >= limit } else { source <= limit };
    (if is_inside { source } else { lane }) as u64
}

/// The lane that a DPP control reads, unless that lies outside the row.
fn dpp_source(control: u64, lane: u64) -> Option<u64> {
    let (row, column, count) = (lane & !15, lane % 16, control % 16);
    match control {
        ..=0xff => Some(lane & !3 | control >> (lane % 4 * 2) & 3),
        0x100..=0x10f => (column + count < 16).then_some(lane + count),
        0x110..=0x11f => Some(row + column.checked_sub(count)?),
        0x120..=0x12f => Some(row + (column + 16 - count) % 16),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        _ => (lane >= 32).then_some(31),
    }
}

impl Group {
    /// Readies the lanes that are no longer `offering`. Lanes at one position can wait with
    /// different member masks, so those may be only a part of the group, which is then returned.
    fn split_off_done(&mut self, offering: Mask) -> Option<Self> {
        let done = self.mask & !offering;
        if self.wait != Wait::Lanes || done == 0 {
            return None;
        }
        if done == self.mask {
            self.wait = Wait::Ready;
            return None;
        }
        self.mask &= offering;
        Some(Self { mask: done, wait: Wait::Ready, ..self.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shuffles_keep_to_their_segment() {
        // Segments of 8 lanes, as `__shfl_*_sync` encodes them.
        let (down, up) = (24 << 8 | 31, 24 << 8);
        assert_eq!([10, 14].map(|lane| source_lane(Shuffle::Down, lane, 2, down)), [12, 14]);
        assert_eq!([9, 10].map(|lane| source_lane(Shuffle::Up, lane, 2, up)), [9, 8]);
        assert_eq!(source_lane(Shuffle::Index, 20, 11, down), 19);
        assert_eq!(source_lane(Shuffle::Butterfly, 20, 1, down), 21);
    }

    #[test]
    fn dpp_keeps_to_its_row() {
        assert_eq!([16, 28].map(|lane| dpp_source(0x104, lane)), [Some(20), None]);
        assert_eq!([16, 28].map(|lane| dpp_source(0x114, lane)), [None, Some(24)]);
        assert_eq!(dpp_source(0x124, 16), Some(28));
        assert_eq!(
            [4, 5, 6, 7].map(|lane| dpp_source(0b00_01_10_11, lane)),
            [7, 6, 5, 4].map(Some)
        );
    }
}
