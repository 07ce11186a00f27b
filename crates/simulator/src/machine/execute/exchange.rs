//! Moves of values between lanes.

use super::stepper::Stepper;
use crate::{
    lanes::{self, Mask, Row, lanes},
    machine::step::{Counter, Dpp, Exchange, Location, Step},
};

impl Stepper<'_, '_> {
    /// Gives each active lane the value of the lane that it picks, and returns those that get one.
    pub fn gather(
        &mut self,
        to: &Row,
        from: &Row,
        rules: &Dpp,
        pick: impl Fn(usize) -> Option<u8>,
    ) -> Mask {
        self.turn.count_shuffle();
        let (exec, mut written) = (self.registers.exec(), 0);
        for lane in lanes(exec & rules.enabled) {
            let source = pick(lane).filter(|it| rules.reads_inactive || exec >> it & 1 != 0);
            let value = source.and_then(|it| from.get(usize::from(it))).map(|it| it.get());
            if let Some(value) = value.or(rules.reads_zero.then_some(0)) {
                to[lane].set(value);
                written |= 1 << lane;
            }
        }
        written
    }

    pub fn exchange(&mut self, exchange: &Exchange, step: &Step) {
        let (registers, result) = (self.registers, &self.kernel.results[0][0]);
        let (exec, width) = (registers.exec(), registers.lanes);
        match exchange {
            Exchange::ReadLane { to, from, lane } => {
                match lane.is_some() && self.wave.spill_registers.contains(from) {
                    true => self.turn.count_spill(),
                    false => self.turn.count_shuffle(),
                }
                let lane =
                    lane.as_ref().map_or(exec.trailing_zeros().into(), |it| registers.value(it));
                registers.set(*to, registers.row(*from)[lane as usize % width].get());
            }
            Exchange::WriteLane { to, from, lane } => {
                // A spill's lane is fixed when the code is compiled.
                if matches!(lane.location, Location::Constant(_)) {
                    self.turn.count_spill();
                    if !self.wave.spill_registers.contains(to) {
                        self.wave.spill_registers.push(*to);
                    }
                }
                registers.row(*to)[registers.value(lane) as usize % width]
                    .set(registers.value(from));
            }
            &Exchange::Permute { to, from, address, offset, scatters } => {
                self.turn.count_shuffle();
                let (from, address) = (registers.row(from), registers.row(address));
                let other =
                    |lane: usize| (address[lane].get() + u64::from(offset)) as usize / 4 % width;
                if scatters {
                    lanes::fill(result, exec, |_| 0);
                    lanes(exec).for_each(|lane| result[other(lane)].set(from[lane].get()));
                } else {
                    lanes::fill(result, exec, |lane| {
                        from[other(lane)].get() * (exec >> other(lane) & 1)
                    });
                }
                registers.set_lanes(to, result, exec);
                self.start(Counter::Shared, step);
            }
            Exchange::Swizzle { to, from, pattern } => {
                let written =
                    self.gather(result, registers.row(*from), pattern, |it| pattern.sources[it]);
                registers.set_lanes(*to, result, written);
                self.start(Counter::Shared, step);
            }
            Exchange::Rows { to, from, selectors: [low, high], crosses, rules } => {
                let selectors = registers.value(low) | registers.value(high) << 32;
                let pick = |lane: usize| {
                    let row = (lane & !15) as u8 ^ u8::from(*crosses) << 4;
                    Some(row | (selectors >> (lane % 16 * 4) & 15) as u8)
                };
                let written = self.gather(result, registers.row(*from), rules, pick);
                registers.set_lanes(*to, result, written);
            }
        }
    }
}
