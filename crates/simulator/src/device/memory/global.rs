//! Global memory. No address is handed out twice and allocations lie apart, so a stale or stray
//! pointer never lands in another allocation by accident.

mod describe;

use std::{collections::BTreeMap, io, ops::Range};

use super::{
    address::Action,
    arena::{Arena, Region},
    blocks::Blocks,
    tenant::{Tenant, Usage},
};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    protocol::{ARENA_BASE, ARENA_BYTES, GARBAGE},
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

/// A variable of a code object, at a fixed distance from the others.
pub struct Part {
    pub range: Range<u64>,
    pub owner: Owner,
    pub name: Option<Box<str>>,
}

/// The range of one allocation.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u64,
    bytes: u64,
    owner: Owner,
}

impl Span {
    #[inline]
    fn holds(&self, address: u64, bytes: u64) -> bool {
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
    tenant: Tenant,
    name: Option<Box<str>>,
    /// If it holds a runtime's heap.
    blocks: Option<Box<Blocks>>,
}

pub struct GlobalMemory {
    pub arena: Arena,
    /// In order of address, with the freed ones.
    allocations: Vec<Allocation>,
    next: u64,
    /// The one that allocations and accesses are made for.
    tenant: Tenant,
    usage: BTreeMap<Tenant, Usage>,
    /// The allocations found last, the latest first.
    recent: [Span; 4],
    /// Whether machine code runs, which updates a byte or two through the word that holds them.
    has_machine_code: bool,
}

impl GlobalMemory {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            arena: Arena::new()?,
            allocations: Vec::new(),
            next: ARENA_BASE + (1 << 20),
            tenant: Tenant::default(),
            usage: BTreeMap::new(),
            recent: Default::default(),
            has_machine_code: false,
        })
    }

    /// Does all that follows for this tenant.
    #[inline]
    pub fn enter(&mut self, tenant: Tenant) {
        if self.tenant != tenant {
            (self.tenant, self.recent) = (tenant, Default::default());
        }
    }

    pub fn usage(&mut self) -> &mut Usage {
        self.usage.entry(self.tenant).or_default()
    }

    /// A heap block starts as garbage, and all else as zeros.
    pub fn allocate(
        &mut self,
        bytes: u64,
        alignment: u64,
        owner: Owner,
        name: Option<&str>,
    ) -> Option<u64> {
        let gap = bytes.clamp(64, 1 << 20);
        let start = (self.next + gap).next_multiple_of(alignment);
        if bytes > (ARENA_BASE + ARENA_BYTES).saturating_sub(start + gap)
            || !self.usage().take(bytes, owner == Owner::Heap)
        {
            return None;
        }
        self.next = start + bytes + gap;
        if owner == Owner::Heap {
            self.arena.fill(start, bytes, GARBAGE);
        }
        let span = Span { start, bytes, owner };
        self.allocations.push(Allocation {
            span,
            is_live: true,
            tenant: self.tenant,
            name: name.map(Box::from),
            blocks: None,
        });
        Some(start)
    }

    /// Makes an allocation of each part, which are in order. Returns the address that they count from.
    pub fn allocate_parts(&mut self, alignment: u64, parts: Vec<Part>) -> Option<u64> {
        let bytes = parts.last().map_or(0, |part| part.range.end);
        let base = self.allocate(bytes, alignment.min(1 << 20), Owner::Variable, None)?;
        self.allocations.pop();
        self.has_machine_code = true;
        self.allocations.extend(parts.into_iter().map(|Part { range, owner, name }| {
            let span = Span { start: base + range.start, bytes: range.end - range.start, owner };
            Allocation { span, is_live: true, tenant: self.tenant, name, blocks: None }
        }));
        Some(base)
    }

    /// Frees an allocation that one of `owners` made.
    pub fn free(&mut self, address: u64, owners: &[Owner]) -> Outcome {
        let found = self.allocations.binary_search_by_key(&address, |each| each.span.start).ok();
        let invalid = |why| Fault::new(FaultKind::InvalidFree, format!("{address:#x} {why}"));
        let allocation = (found.map(|index| &mut self.allocations[index]))
            .filter(|allocation| owners.contains(&allocation.span.owner))
            .ok_or_else(|| invalid("is not the start of an allocation of this kind"))?;
        if !std::mem::take(&mut allocation.is_live) {
            let what = self.describe(address);
            return Err(Fault::new(FaultKind::InvalidFree, format!("{what} was freed before")));
        }
        let Allocation { span, tenant, .. } = *allocation;
        self.usage.entry(tenant).or_default().give_back(span.bytes, span.owner == Owner::Heap);
        self.recent = Default::default();
        self.arena.discard(span.start..span.end());
        Ok(())
    }

    /// A runtime says that it hands out a block of its own heap. Returns the size of that heap.
    pub fn announce_block(&mut self, start: u64, bytes: u64) -> Outcome<u64> {
        let is_inside = |&index: &usize| self.allocations[index].span.holds(start, bytes);
        let Some(index) = self.nearest(start).filter(is_inside) else {
            let detail =
                format!("a block of {bytes} bytes is announced at {}", self.describe(start));
            return Err(Fault::new(FaultKind::GlobalOutOfBounds, detail));
        };
        self.allocations[index].blocks.get_or_insert_default().allocate(start, bytes);
        self.arena.fill(start, bytes, GARBAGE);
        self.recent = Default::default();
        Ok(self.allocations[index].span.bytes)
    }

    /// Returns the size of the block.
    pub fn release_block(&mut self, start: u64) -> Outcome<u64> {
        let blocks = self.nearest(start).and_then(|index| self.allocations[index].blocks.as_mut());
        if let Some(bytes) = blocks.and_then(|blocks| blocks.release(start)) {
            return Ok(bytes);
        }
        let detail = format!("no live block starts at {}", self.describe(start));
        Err(Fault::new(FaultKind::InvalidFree, detail))
    }

    /// The owner of the live allocation that holds a range.
    #[inline(always)]
    pub fn find(&mut self, address: u64, bytes: u64, action: Action) -> Outcome<Owner> {
        if let Some(span) = self.recall(address, bytes) {
            return Ok(span.owner);
        }
        self.search(address, bytes, action).map_err(|kind| self.fault(kind, address, bytes, action))
    }

    #[inline]
    fn recall(&self, address: u64, bytes: u64) -> Option<Span> {
        self.recent.iter().find(|span| span.holds(address, bytes)).copied()
    }

    /// The live allocation that holds a range, unless its parts have to be checked one by one.
    pub fn region(&mut self, address: u64, bytes: u64) -> Option<(Region<'_>, Owner)> {
        if self.recall(address, bytes).is_none() {
            self.search(address, bytes, Action::Read).ok()?;
        }
        let span = self.recall(address, bytes)?;
        Some((self.arena.region(span.start, span.bytes), span.owner))
    }

    fn search(&mut self, address: u64, bytes: u64, action: Action) -> Result<Owner, FaultKind> {
        let is_word = self.has_machine_code && bytes == 4 && address.is_multiple_of(4);
        let bytes =
            if is_word && matches!(action, Action::Read | Action::Update) { 1 } else { bytes };
        let index = self.nearest(address).ok_or(FaultKind::GlobalOutOfBounds)?;
        let Allocation { span, is_live, blocks, tenant, .. } = &mut self.allocations[index];
        if !*is_live && span.holds(address, 1) {
            return Err(FaultKind::UseAfterFree);
        } else if !span.holds(address, bytes) {
            return Err(FaultKind::GlobalOutOfBounds);
        }
        if *tenant != self.tenant && span.owner != Owner::Pinned {
            // Only the host reaches every device.
            return (action == Action::HostCopy)
                .then_some(span.owner)
                .ok_or(FaultKind::GlobalOutOfBounds);
        }
        match blocks {
            Some(blocks) => blocks.check(address, bytes, action)?,
            None => self.recent = [*span, self.recent[0], self.recent[1], self.recent[2]],
        }
        Ok(span.owner)
    }

    fn nearest(&self, address: u64) -> Option<usize> {
        let after = self.allocations.partition_point(|each| each.span.start <= address);
        let distance = |&index: &usize| {
            let span = self.allocations[index].span;
            address.abs_diff(address.clamp(span.start, span.end()))
        };
        let neighbours = after.saturating_sub(1)..self.allocations.len().min(after + 1);
        // Of two that touch, the later one holds the address between them.
        neighbours.rev().min_by_key(distance).filter(|index| distance(index) < 1 << 30)
    }
}
