//! Global memory. No address is handed out twice and allocations lie apart, so a stale or stray
//! pointer never lands in another allocation by accident.

use std::io;

use super::{GARBAGE, arena::Arena};
use crate::{
    fault::{Fault, FaultKind},
    protocol::{ARENA_BASE, ARENA_BYTES, DEVICE_BYTES},
};

/// Who made an allocation, and what for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Owner {
    /// The host, for mapped data.
    #[default]
    Host,
    /// The host, which keeps using it while kernels run.
    Pinned,
    /// `malloc` on NVPTX.
    Heap,
    Variable,
    Constant,
}

/// The range of one allocation.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u64,
    pub bytes: u64,
    pub owner: Owner,
}

impl Span {
    #[inline]
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let offset = address.wrapping_sub(self.start);
        offset < self.bytes && bytes <= self.bytes - offset
    }

    fn end(&self) -> u64 {
        self.start + self.bytes
    }
}

struct Allocation {
    span: Span,
    is_live: bool,
    name: Option<Box<str>>,
}

pub struct GlobalMemory {
    pub arena: Arena,
    /// In order of address, with the freed ones.
    allocations: Vec<Allocation>,
    next: u64,
    used: u64,
    heap_used: u64,
    pub heap_limit: u64,
    last_found: Span,
}

impl GlobalMemory {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            arena: Arena::new()?,
            allocations: Vec::new(),
            next: ARENA_BASE + (1 << 20),
            used: 0,
            heap_used: 0,
            heap_limit: 8 << 20,
            last_found: Span::default(),
        })
    }

    /// Variables start as zeros, and all else as garbage.
    pub fn allocate(
        &mut self,
        bytes: u64,
        alignment: u64,
        owner: Owner,
        name: Option<&str>,
    ) -> Option<u64> {
        let heap_bytes = if owner == Owner::Heap { bytes } else { 0 };
        if bytes > DEVICE_BYTES - self.used
            || heap_bytes > self.heap_limit.saturating_sub(self.heap_used)
        {
            return None;
        }
        let gap = bytes.clamp(64, 1 << 20);
        let start = (self.next + gap).next_multiple_of(alignment);
        if start + bytes + gap > ARENA_BASE + ARENA_BYTES {
            return None;
        }
        self.next = start + bytes + gap;
        self.used += bytes;
        self.heap_used += heap_bytes;
        if !matches!(owner, Owner::Variable | Owner::Constant) {
            self.arena.fill(start, bytes, GARBAGE);
        }
        let span = Span { start, bytes, owner };
        self.allocations.push(Allocation { span, is_live: true, name: name.map(Box::from) });
        Some(start)
    }

    /// Frees an allocation that one of `owners` made.
    pub fn free(&mut self, address: u64, owners: &[Owner]) -> Result<(), Box<Fault>> {
        let found = self.allocations.binary_search_by_key(&address, |each| each.span.start).ok();
        let invalid = |why| Fault::new(FaultKind::InvalidFree, format!("{address:#x} {why}"));
        let allocation = (found.map(|index| &mut self.allocations[index]))
            .filter(|allocation| owners.contains(&allocation.span.owner))
            .ok_or_else(|| invalid("is not the start of an allocation of this kind"))?;
        if !std::mem::take(&mut allocation.is_live) {
            return Err(invalid("was freed before"));
        }
        let span = allocation.span;
        self.used -= span.bytes;
        self.heap_used -= if span.owner == Owner::Heap { span.bytes } else { 0 };
        self.last_found = Span::default();
        self.arena.discard(span.start..span.end());
        Ok(())
    }

    /// The live allocation that holds a range. `action` names the access in the fault.
    #[inline]
    pub fn find(&mut self, address: u64, bytes: u64, action: &str) -> Result<Span, Box<Fault>> {
        if !self.last_found.holds(address, bytes) {
            self.last_found = self.search(address, bytes, action)?;
        }
        Ok(self.last_found)
    }

    fn search(&self, address: u64, bytes: u64, action: &str) -> Result<Span, Box<Fault>> {
        let kind = match self.nearest(address) {
            Some(found) if found.is_live && found.span.holds(address, bytes) => {
                return Ok(found.span);
            }
            Some(found) if !found.is_live && found.span.holds(address, 1) => {
                FaultKind::UseAfterFree
            }
            _ => FaultKind::GlobalOutOfBounds,
        };
        Err(Fault::new(kind, format!("{action} of {bytes} bytes at {}", self.describe(address))))
    }

    fn nearest(&self, address: u64) -> Option<&Allocation> {
        let after = self.allocations.partition_point(|each| each.span.start <= address);
        let neighbours = self.allocations.iter().skip(after.saturating_sub(1)).take(2);
        let distance = |span: Span| address.abs_diff(address.clamp(span.start, span.end()));
        neighbours
            .min_by_key(|each| distance(each.span))
            .filter(|each| distance(each.span) < 1 << 30)
    }

    /// An address in terms of the nearest allocation.
    pub fn describe(&self, address: u64) -> String {
        let Some(Allocation { span: Span { start, bytes, owner }, name, .. }) =
            self.nearest(address)
        else {
            let cause = match address {
                ..4096 => "a null pointer",
                _ if address >> 48 == 0xa5a5 => "a pointer that was never set",
                _ => "not device memory (a host pointer needs a map clause)",
            };
            return format!("{address:#x}, which is {cause}");
        };
        let what = match (name, owner) {
            (Some(name), _) => &format!("`{name}`"),
            (_, Owner::Heap) => "a block from malloc",
            _ => "an allocation",
        };
        format!("offset {} of {what} ({bytes} bytes)", address.wrapping_sub(*start) as i64)
    }
}
