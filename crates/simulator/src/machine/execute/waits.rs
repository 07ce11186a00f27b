//! Which of a wave's accesses its waits have shown to be over.
//!
//! Every access is done at once here, but on hardware a load writes its registers later. Accesses
//! with one counter end in order, so a wait for a count of N covers all but the last N.

use crate::{
    device::Position,
    machine::step::{Counter, Halves},
};

#[derive(Default)]
pub struct Waits {
    /// For each counter, how many accesses have started, and how many must have ended.
    started: [u64; 4],
    ended: [u64; 4],
    loads: Vec<Load>,
}

/// An access, by its counter and its number there.
#[derive(Clone, Copy)]
pub struct Ticket(Counter, u64);

struct Load {
    ticket: Ticket,
    registers: Halves,
    position: Position,
}

impl Waits {
    pub fn start(&mut self, counter: Counter, loads: Option<Halves>, position: Position) -> Ticket {
        self.started[counter as usize] += 1;
        let ticket = Ticket(counter, self.started[counter as usize]);
        if let Some(registers) = loads {
            // A loop that never reads what it loads must not grow the list.
            self.loads.retain(|it| it.position != position || it.ticket.0 != counter);
            self.loads.push(Load { ticket, registers, position });
        }
        ticket
    }

    pub fn wait(&mut self, counter: Counter, count: u32) {
        if counter == Counter::Scalar && count != 0 {
            return;
        }
        let ended = &mut self.ended[counter as usize];
        *ended = (*ended).max(self.started[counter as usize].saturating_sub(count.into()));
        self.loads
            .retain(|Load { ticket: Ticket(its, number), .. }| *its != counter || number > ended);
    }

    pub fn has_ended(&self, Ticket(counter, number): Ticket) -> bool {
        number <= self.ended[counter as usize]
    }

    /// A load that may still write one of these registers.
    #[inline]
    pub fn load_in_the_way(&self, uses: &[Halves]) -> Option<Position> {
        let is_used = |Load { registers, .. }: &&Load| {
            uses.iter().any(|used| used.start < registers.end && registers.start < used.end)
        };
        self.loads.iter().find(is_used).map(|load| load.position)
    }
}

#[test]
fn a_wait_covers_all_but_the_last_accesses_if_they_are_in_order() {
    let mut waits = Waits::default();
    for (position, counter) in
        (0..).zip([Counter::Load, Counter::Load, Counter::Scalar, Counter::Scalar])
    {
        waits.start(counter, Some(position as u16..position as u16 + 1), position);
    }
    waits.wait(Counter::Load, 1);
    waits.wait(Counter::Scalar, 1);
    let in_the_way = [0, 1, 2, 3].map(|at| waits.load_in_the_way(&[9..10, at..at + 1]));
    assert_eq!(in_the_way, [None, Some(1), Some(2), Some(3)]);
}
