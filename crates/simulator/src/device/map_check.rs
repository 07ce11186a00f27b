//! Stops a kernel that uses mapped memory which nothing set, or which the host has changed.

use std::ops::Range;

use super::{
    maps::{Flags, Mapping, STALE, UNSET, Visit},
    memory::{Action, is_in_arena},
    operands::{Addresses, Instruction},
    source::Loaded,
    turn::Turn,
};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    lanes::{self, lanes},
};

impl Turn<'_> {
    #[inline]
    fn mapping(&mut self, address: u64) -> Option<(&mut Mapping, Visit<'_>)> {
        let (arena, request) = (&self.device.memory.arena, &self.launch.request);
        let visit = Visit { arena, launch: Some(self.launch.id), construct: request.construct };
        let mapping = is_in_arena(address).then(|| self.device.maps.at_mut(address))??;
        (mapping.tenant == request.tenant).then_some((mapping, visit))
    }

    #[inline]
    fn flags(&mut self, range: Range<u64>) -> Outcome<(Flags, Flags)> {
        self.mapping(range.start).map_or(Ok((0, 0)), |(mapping, visit)| mapping.flags(range, visit))
    }

    /// For an access that is about to be made. One that is out of bounds is left to that check.
    pub(super) fn check_maps(&mut self, by: Instruction, at: Addresses, action: Action) -> Outcome {
        if at.window != 0 {
            return Ok(());
        }
        let (first, bytes) = (at.flat(by.first_lane()), at.bytes());
        let is_uniform =
            || lanes::all_equal(at.pointers, by.mask, at.pointers[by.first_lane()].get());
        let run = lanes::consecutive(at.pointers, by.mask, bytes).map(|run| run.len() as u64);
        let whole =
            run.or_else(|| is_uniform().then_some(1)).map(|count| span(first, count * bytes));
        let each = || lanes(by.mask).map(|lane| (lane, span(at.flat(lane), bytes)));
        if whole.is_none()
            && self.mapping(first).is_some_and(|(it, visit)| it.try_lanes(by, at, action, visit))
        {
            return Ok(());
        }
        if action != Action::Write {
            let flags = whole.clone().map(|range| self.flags(range)).transpose()?;
            if flags.is_none_or(|(any, _)| any & (UNSET | STALE) != 0) {
                each().try_for_each(|(lane, range)| self.check_read(by, lane, range, action))?;
            }
        }
        match whole {
            _ if action == Action::Read => Ok(()),
            Some(range) => self.note_write(range),
            None => each().try_for_each(|(_, range)| self.note_write(range)),
        }
    }

    #[inline]
    pub(super) fn note_write(&mut self, range: Range<u64>) -> Outcome {
        self.mapping(range.start).map_or(Ok(()), |(mapping, visit)| mapping.set(range, visit))
    }

    /// After a write: what the warp has copied from unset memory is unset where it lands too.
    pub(super) fn pass_on_unset(&mut self, range: Range<u64>) {
        if let Some((mapping, visit)) = self.mapping(range.start) {
            mapping.unset_garbage(range, visit.arena);
        }
    }

    #[inline]
    pub(super) fn check_read(
        &mut self,
        by: Instruction,
        lane: usize,
        range: Range<u64>,
        action: Action,
    ) -> Outcome {
        match self.flags(range.clone())? {
            (any, _) if any & (UNSET | STALE) == 0 => Ok(()),
            flags => self.judge(by, range, action, flags).inspect_err(|_| self.blame(1 << lane)),
        }
    }

    #[cold]
    fn judge(
        &mut self,
        by: Instruction,
        range: Range<u64>,
        action: Action,
        (any, all): (Flags, Flags),
    ) -> Outcome {
        let (loaded, launcher) = (
            self.launch.request.kernel.source.facts(by.position).loaded,
            self.launch.request.construct,
        );
        self.warp.has_copied_unset |= any & UNSET != 0;
        let Some((mapping, visit)) =
            self.mapping(range.start).filter(|_| loaded != Loaded::Ignored)
        else {
            return Ok(());
        };
        let end = range.end.min(mapping.range.end);
        let is_used = loaded == Loaded::Used || action == Action::Update;
        if all & UNSET != 0 && (is_used || mapping.is_unset_around(range.clone(), visit)?) {
            let help = mapping.advice_for_unset(launcher);
            return Err(self.map_fault(FaultKind::UnsetMemory, action, range, help));
        }
        for address in (range.start..end).filter(|_| any & STALE != 0) {
            if self.flags(span(address, 1))?.0 & STALE != 0
                && self.device.maps.differs(address, &self.device.memory.arena)
                && let Some(mapping) = self.device.maps.at(address)
            {
                return Err(self.map_fault(
                    FaultKind::StaleCopy,
                    action,
                    range,
                    mapping.advice_for_stale(),
                ));
            }
        }
        Ok(())
    }

    fn map_fault(
        &self,
        kind: FaultKind,
        action: Action,
        range: Range<u64>,
        help: String,
    ) -> Box<Fault> {
        let place = self.device.memory.describe(range.start);
        let detail = format!("{action} of {} bytes at {place}", range.end - range.start);
        Fault::new(kind, detail).with_help(Some(help))
    }
}

pub(super) fn span(address: u64, bytes: u64) -> Range<u64> {
    address..address.saturating_add(bytes)
}
