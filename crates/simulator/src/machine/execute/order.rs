//! Finds the fences in machine code, for the race checker.
//!
//! A release is no instruction: it is a wait for the wave's earlier writes, after a write-back
//! where caches need one, and the compiler leaves out a wait that has nothing to wait for. So a
//! wave releases whenever its writes are known to be done. An acquire invalidates the caches that
//! the other thread does not share.

use super::{stepper::Stepper, waits::Ticket, wave::Unreleased};
use crate::{
    device::{Atomicity, Ordering, Scope, Turn},
    machine::step::Counter,
};

impl Stepper<'_, '_> {
    /// For the moment before anything that another wave could see.
    pub fn release_what_is_done(&mut self) {
        let Unreleased { shared, global, needs_write_back, .. } = self.wave.unreleased;
        let is_done = |write: Option<Ticket>| write.is_none_or(|it| self.wave.waits.has_ended(it));
        let scope = match global.into_iter().all(is_done) {
            _ if !is_done(shared) => return,
            true if !needs_write_back => Scope::System,
            true => Scope::Team,
            false if self.kernel.descriptor.team_shares_cache => Scope::Team,
            false => return,
        };
        self.turn.order_wave(Atomicity { ordering: Ordering::Release, scope });
    }

    /// For the moment after anything that could tell of another wave.
    pub fn acquire_from_own_cache(&mut self) {
        if self.kernel.descriptor.team_shares_cache {
            self.turn.order_wave(Atomicity { ordering: Ordering::Acquire, scope: Scope::Team });
        }
    }

    pub fn acquire_after_barrier(&mut self) {
        if std::mem::take(&mut self.wave.unreleased.has_left_barrier) {
            self.acquire_from_own_cache();
        }
    }

    pub fn invalidate(&mut self, scope: Scope) {
        self.turn.fence(Turn::WHOLE_WAVE, Atomicity { ordering: Ordering::Acquire, scope });
        self.wave.waits.start(Counter::Load, None, self.wave.position);
    }

    pub fn write_back(&mut self) {
        self.turn.fence(Turn::WHOLE_WAVE, Atomicity::NOT_ATOMIC);
        self.wave.unreleased.needs_write_back = false;
        self.wave.waits.start(self.store_counter(), None, self.wave.position);
    }

    pub fn store_counter(&self) -> Counter {
        if self.kernel.code.generation.counts_stores_apart { Counter::Store } else { Counter::Load }
    }
}
