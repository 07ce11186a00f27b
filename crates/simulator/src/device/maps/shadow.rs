//! The state of each byte of a mapping.
//!
//! The host's changes are found by reading its memory, a chunk at a time, when a launch first
//! touches the device's copy. So a kernel pays only for the data that it uses.

use std::ops::Range;

use super::chunk::{CHUNK, Chunk, Flags, Piece, SENT, STALE, UNSET, pieces};
use crate::{
    device::{
        Addresses, Instruction,
        memory::{Arena, process, value_of},
    },
    fault::Outcome,
    lanes,
};

/// Who touches the memory.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub arena: &'a Arena,
    /// None for the host.
    pub launch: Option<u64>,
    pub construct: u64,
}

pub struct Shadow {
    range: Range<u64>,
    /// The process that has the original, and where.
    host: Option<(u32, u64)>,
    /// The construct that made the mapping. The host runs nothing between that and its kernel.
    construct: u64,
    chunks: Vec<Chunk>,
}

impl Shadow {
    pub fn unset(range: Range<u64>, host: Option<(u32, u64)>, construct: u64) -> Self {
        let count = (range.end - range.start).div_ceil(CHUNK) as usize;
        Self { range, host, construct, chunks: vec![Chunk::new(UNSET); count] }
    }

    pub fn sent(range: Range<u64>, host: (u32, u64)) -> Self {
        let mut shadow = Self::unset(range, Some(host), u64::MAX);
        shadow.chunks.fill(Chunk::new(SENT));
        shadow
    }

    pub fn set_host_bytes(&mut self, bytes: &[u8]) {
        if bytes.len() as u64 == self.range.end - self.range.start {
            let parts = self.chunks.iter_mut().zip(bytes.chunks(CHUNK as usize));
            parts.for_each(|(chunk, part)| chunk.host_bytes = part.to_vec());
        }
    }

    pub fn host_value(&self, address: u64, bytes: u64) -> Option<u64> {
        let (mut value, range) = (Vec::new(), address..address + bytes);
        for Piece { index, within, .. } in pieces(self.range.clone(), range) {
            value.extend(self.chunks[index].host_bytes.get(within)?);
        }
        (value.len() as u64 == bytes).then(|| value_of(&value))
    }

    #[inline]
    fn follows_host(&self, piece: &Piece, visit: Visit) -> bool {
        self.chunks[piece.index].has_sent_bytes
            && (visit.construct != self.construct || visit.launch.is_none())
    }

    #[inline]
    fn visit(&mut self, piece: &Piece, visit: Visit) -> Outcome {
        let is_new = visit.launch.is_none_or(|launch| launch > self.chunks[piece.index].launch);
        if is_new && self.follows_host(piece, visit) {
            self.chunks[piece.index].launch = visit.launch.unwrap_or(0);
            self.look_at_host(piece, visit.arena)?;
        }
        Ok(())
    }

    #[cold]
    fn look_at_host(&mut self, piece: &Piece, arena: &Arena) -> Outcome {
        let Some((process, host)) = self.host else { return Ok(()) };
        let (chunk, mut now) = (&mut self.chunks[piece.index], vec![0; piece.length]);
        // The host may free its copy and leave the device's in use.
        if !process::read(process, host + (piece.start - self.range.start), &mut now)? {
            return Ok(());
        }
        let on_device = chunk.host_bytes.is_empty().then(|| piece.device_bytes(arena));
        if now != *on_device.as_ref().unwrap_or(&chunk.host_bytes) {
            let before = on_device.unwrap_or_else(|| std::mem::take(&mut chunk.host_bytes));
            for ((flags, before), now) in chunk.each(piece.length).iter_mut().zip(before).zip(&now)
            {
                *flags |= if before != *now && *flags & SENT != 0 { STALE } else { 0 };
            }
            chunk.host_bytes = now;
        }
        Ok(())
    }

    #[inline]
    pub fn flags(&mut self, range: Range<u64>, visit: Visit) -> Outcome<(Flags, Flags)> {
        let mut found = (0, !0);
        for piece in pieces(self.range.clone(), range) {
            self.visit(&piece, visit)?;
            let chunk = &self.chunks[piece.index];
            let flags = chunk.each.get(piece.within).unwrap_or(std::slice::from_ref(&chunk.all));
            found = flags.iter().fold(found, |(any, all), each| (any | each, all & each));
        }
        Ok((found.0, found.0 & found.1))
    }

    #[inline]
    pub fn set(&mut self, range: Range<u64>, visit: Visit) -> Outcome {
        for piece in pieces(self.range.clone(), range) {
            self.visit(&piece, visit)?;
            let follows_host = self.follows_host(&piece, visit);
            let chunk = &mut self.chunks[piece.index];
            if follows_host && chunk.host_bytes.is_empty() {
                chunk.host_bytes = piece.device_bytes(visit.arena);
            }
            if !chunk.each.is_empty() || chunk.all == UNSET {
                chunk.each(piece.length)[piece.within].iter_mut().for_each(|flags| *flags &= SENT);
            }
        }
        Ok(())
    }

    /// The usual case of a read or a write, for many lanes. Returns false at anything else, which
    /// is then for [`Self::flags`] and [`Self::set`].
    #[inline]
    pub fn try_lanes(
        &mut self,
        by: Instruction,
        at: Addresses,
        writes: bool,
        visit: Visit,
    ) -> bool {
        let (start, bytes) = (self.range.start, at.bytes() as usize);
        let (launch, follows_host) =
            (visit.launch.unwrap_or(u64::MAX), visit.construct != self.construct);
        let last = (self.range.end - start).saturating_sub(bytes as u64);
        lanes::try_each(by.mask, |lane| {
            let offset =
                Some(at.flat(lane).wrapping_sub(start)).filter(|&offset| offset <= last)?;
            let (chunk, first) =
                (self.chunks.get_mut((offset / CHUNK) as usize)?, (offset % CHUNK) as usize);
            let is_behind = chunk.launch < launch || writes && chunk.host_bytes.is_empty();
            if first + bytes > CHUNK as usize || follows_host && chunk.has_sent_bytes && is_behind {
                return None;
            }
            let is_sound = match chunk.each.get_mut(first..first + bytes) {
                None => chunk.each.is_empty() && chunk.all == SENT,
                Some(flags) if writes => {
                    flags.iter_mut().for_each(|flags| *flags &= SENT);
                    true
                }
                Some(flags) => flags.iter().all(|flags| flags & !SENT == 0),
            };
            is_sound.then_some(())
        })
    }

    pub fn has_unset(&self, range: Range<u64>) -> bool {
        pieces(self.range.clone(), range).any(|Piece { index, within, .. }| {
            let Chunk { all, each, .. } = &self.chunks[index];
            each.get(within).map_or(*all, |each| each.iter().fold(0, |any, it| any | it)) & UNSET
                != 0
        })
    }

    pub fn unset_word(&mut self, address: u64) {
        for Piece { index, within, length, .. } in pieces(self.range.clone(), address..address + 4)
        {
            self.chunks[index].each(length)[within].fill(UNSET);
        }
    }

    pub fn transfer(&mut self, range: Range<u64>, is_to_device: bool, arena: &Arena) -> Outcome {
        for piece in pieces(self.range.clone(), range) {
            let is_whole = piece.within.len() == piece.length;
            if is_whole && is_to_device {
                self.chunks[piece.index] = Chunk::new(SENT);
                continue;
            } else if is_whole {
                self.chunks[piece.index].host_bytes = Vec::new();
            } else {
                self.look_at_host(&piece, arena)?;
            }
            let (chunk, within) = (&mut self.chunks[piece.index], piece.within.clone());
            chunk.has_sent_bytes = true;
            if let (false, Some(bytes)) = (is_to_device, chunk.host_bytes.get_mut(within.clone())) {
                arena.read_all(piece.start + within.start as u64, bytes);
            }
            // Copying back what was never set does not set it.
            if !chunk.each.is_empty() || chunk.all == UNSET && is_to_device {
                let sent = |flags: &mut Flags| {
                    *flags = if is_to_device || *flags != UNSET { SENT } else { UNSET }
                };
                chunk.each(piece.length)[within].iter_mut().for_each(sent);
            }
        }
        Ok(())
    }
}
