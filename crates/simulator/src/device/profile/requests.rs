//! Gathers an instruction's accesses into requests, and those into patterns.

use std::cell::Cell;

use statistics::{Access, Memory};

use super::{
    KernelProfile,
    cost::{self, Cost, Places, Vote},
};
use crate::{
    device::{
        memory::{Action, GlobalMemory, PRIVATE_WINDOW, SHARED_WINDOW, window},
        operands::{Addresses, Instruction},
        source::Position,
    },
    lanes::{self, MAX_LANES, Mask, Row, lanes},
};

/// The most that a lane moves in one request.
const MAX_BYTES: u64 = 16;

/// A warp's access. It has no lanes once it is counted.
pub struct Request {
    position: Position,
    action: Action,
    mask: Mask,
    bytes: u64,
    /// If this is known, the lanes are the first ones, and only the first's place is filled in.
    step: Option<u64>,
    places: Places,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            position: 0,
            action: Action::Read,
            mask: 0,
            bytes: 0,
            step: None,
            places: [0; MAX_LANES],
        }
    }
}

/// An instruction's requests of one kind.
#[derive(Clone)]
pub struct Pattern {
    /// All but its stride.
    pub access: Access,
    pub strides: Vote,
}

impl KernelProfile {
    /// The parts of a wide access come one after another, and only the first is counted.
    pub fn access(
        &mut self,
        by: Instruction,
        at: Addresses,
        action: Action,
        memory: &GlobalMemory,
    ) {
        let (lane, open) = (by.first_lane(), &mut self.open);
        let (first, bytes) = (at.flat(lane), at.bytes());
        if !by.is_counted
            && (open.position, open.action, open.mask) == (self.current.0, action, by.mask)
            && first == open.places[lane].wrapping_add(open.bytes)
            && open.bytes + bytes <= MAX_BYTES
        {
            open.bytes += bytes;
            return;
        }
        self.close(memory);
        let step = at.pointers[1].get().wrapping_sub(at.pointers[0].get());
        let is_even = step <= MAX_BYTES && lanes::consecutive(at.pointers, by.mask, step).is_some();
        if at.window == PRIVATE_WINDOW || is_even && window(first) == PRIVATE_WINDOW {
            return;
        }
        let open = &mut self.open;
        (open.position, open.action, open.mask, open.bytes) =
            (self.current.0, action, by.mask, bytes);
        (open.step, open.places[lane]) = (is_even.then_some(step), first);
        if !is_even {
            lanes::fill(
                Cell::from_mut(&mut open.places[..]).as_slice_of_cells(),
                by.mask,
                |lane| at.flat(lane),
            );
        }
    }

    /// A copy or a fill goes in requests as wide as they can be.
    pub fn access_range(
        &mut self,
        by: Instruction,
        at: Addresses,
        sizes: &Row,
        action: Action,
        memory: &GlobalMemory,
    ) {
        self.close(memory);
        let mut mask = by.mask;
        for offset in (0..).step_by(MAX_BYTES as usize) {
            let (open, mut bytes) = (&mut self.open, 0);
            for lane in lanes(mask) {
                open.places[lane] = at.flat(lane).wrapping_add(offset);
                match sizes[lane].get().saturating_sub(offset) {
                    rest if rest == 0 || window(open.places[lane]) == PRIVATE_WINDOW => {
                        mask &= !(1 << lane)
                    }
                    rest => bytes = bytes.max(rest.min(MAX_BYTES)),
                }
            }
            if mask == 0 {
                return;
            }
            (open.position, open.action, open.step) = (self.current.0, action, None);
            (open.mask, open.bytes) = (mask, bytes);
            self.close(memory);
        }
    }

    /// Counts the open request, once for each kind of memory that its lanes reach.
    pub fn close(&mut self, memory: &GlobalMemory) {
        let open = &mut self.open;
        let (mask, first, bytes) = (std::mem::take(&mut open.mask), open.places[0], open.bytes);
        match open.step {
            _ if mask == 0 => return,
            Some(step) if step <= bytes && window(first) != SHARED_WINDOW => {
                let span = step * u64::from(mask.count_ones() - 1) + bytes;
                let cost = cost::sectors_of_range(first, span);
                return self.count(Memory::Global, mask, cost, Some(step as i64), memory);
            }
            Some(step) => {
                open.places = std::array::from_fn(|lane| first.wrapping_add(step * lane as u64))
            }
            None => {}
        }
        let in_window = |which| {
            lanes(mask)
                .fold(0, |all, lane| all | Mask::from(window(open.places[lane]) == which) << lane)
        };
        // Most requests have no lane in a window at all.
        let (global, shared) =
            match lanes(mask).fold(0, |all, lane| all | open.places[lane]) < SHARED_WINDOW {
                true => (mask, 0),
                false => {
                    let shared = in_window(SHARED_WINDOW);
                    (mask & !shared & !in_window(PRIVATE_WINDOW), shared)
                }
            };
        for (kind, mask) in [(Memory::Global, global), (Memory::Shared, shared)] {
            let (places, measure) = (
                &self.open.places,
                if kind == Memory::Global { cost::sectors } else { cost::passes },
            );
            if mask != 0 {
                self.count(
                    kind,
                    mask,
                    measure(places, mask, bytes),
                    cost::stride(places, mask),
                    memory,
                );
            }
        }
    }

    fn count(
        &mut self,
        kind: Memory,
        mask: Mask,
        cost: Cost,
        stride: Option<i64>,
        memory: &GlobalMemory,
    ) {
        let (position, bytes) = (self.open.position, self.open.bytes as u32);
        let action = match self.open.action {
            Action::Read => statistics::Action::Read,
            Action::Update => statistics::Action::Update,
            Action::Write | Action::HostCopy => statistics::Action::Write,
        };
        let is_alike = |it: &Pattern| {
            (it.access.memory, it.access.action, it.access.bytes) == (kind, action, bytes)
        };
        let index = self.tally(position).patterns.iter().position(is_alike).unwrap_or_else(|| {
            let address = self.open.places[mask.trailing_zeros() as usize];
            let variable = match kind {
                Memory::Global => memory.name_at(address),
                Memory::Shared => self.kernel.shared.name_at(address as u32),
            };
            let variable = variable.map(str::to_owned);
            let access = Access {
                memory: kind,
                action,
                variable,
                bytes,
                stride: None,
                requests: 0,
                lanes: 0,
                cost: 0,
                ideal_cost: 0,
            };
            let patterns = &mut self.tally(position).patterns;
            patterns.push(Pattern { access, strides: Vote::default() });
            patterns.len() - 1
        });
        let Pattern { access, strides } = &mut self.tally(position).patterns[index];
        access.requests += 1;
        access.lanes += u64::from(mask.count_ones());
        access.cost += cost.actual;
        access.ideal_cost += cost.ideal;
        if mask & mask >> 1 != 0 {
            strides.cast(stride);
        }
    }
}
