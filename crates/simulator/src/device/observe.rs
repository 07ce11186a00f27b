//! Shows each access to the profile and to the check of maps, if either is on.

use super::{
    map_check::span,
    memory::Action,
    operands::{Addresses, Instruction},
    turn::Turn,
};
use crate::{
    fault::Outcome,
    lanes::{Row, lanes},
};

impl Turn<'_> {
    #[inline]
    pub(super) fn observe(&mut self, by: Instruction, at: Addresses, action: Action) -> Outcome {
        if self.profile.is_some() || self.device.checks_maps {
            self.show(by, at, action)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn show(&mut self, by: Instruction, at: Addresses, action: Action) -> Outcome {
        // A GPU reads a kernel's arguments through a cache of their own.
        if let Some(profile) = &mut self.profile
            && !self.launch.holds_argument(at.flat(by.first_lane()))
        {
            profile.access(by, at, action, &self.device.memory);
        }
        if self.device.checks_maps { self.check_maps(by, at, action) } else { Ok(()) }
    }

    /// Before a copy or a fill.
    pub(super) fn check_range(
        &mut self,
        by: Instruction,
        at: Addresses,
        sizes: &Row,
        action: Action,
    ) -> Outcome {
        for lane in lanes(if self.device.checks_maps { by.mask } else { 0 }) {
            let range = span(at.flat(lane), sizes[lane].get());
            match action {
                Action::Read => self.check_read(by, lane, range, action)?,
                _ => self.note_write(range)?,
            }
        }
        Ok(())
    }

    /// After a copy or a fill, when its size is known to be sound.
    pub(super) fn count_range(
        &mut self,
        by: Instruction,
        at: Addresses,
        sizes: &Row,
        action: Action,
    ) {
        if let Some(profile) = &mut self.profile
            && !self.launch.holds_argument(at.flat(by.first_lane()))
        {
            profile.access_range(by, at, sizes, action, &self.device.memory);
        }
    }

    /// After a store or a copy.
    #[inline]
    pub(super) fn observe_written(
        &mut self,
        by: Instruction,
        at: Addresses,
        bytes: impl Fn(usize) -> u64,
    ) {
        if self.warp.has_copied_unset {
            lanes(by.mask).for_each(|lane| self.pass_on_unset(span(at.flat(lane), bytes(lane))));
        }
    }
}
