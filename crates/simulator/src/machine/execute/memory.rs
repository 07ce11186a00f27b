//! Accesses to memory.

use super::stepper::Stepper;
use crate::{
    arithmetic::signed,
    device::{
        Addresses, Atomicity, Instruction, Ordering, Scope,
        memory::{PRIVATE_WINDOW, SHARED_WINDOW, window},
    },
    fault::{Fault, FaultKind, Outcome},
    lanes::{self, Mask, Row, lanes, low_bits},
    machine::step::{Access, Action, Counter, Register, ScalarLoad, Space, Step, Update},
    protocol::GARBAGE,
};

/// The descriptor of the buffer that holds the stacks: at address 0 and swizzled, of any size, and
/// with the lane's number as its index.
pub const STACK_BUFFER: [u64; 2] = [1 << 63, 0xffff_ffff | 1 << 55 | 3 << 53];
/// A stack pointer beyond this has gone astray, and has not just grown.
const WILD_STACK_OFFSET: u64 = 1 << 28;
const WIDEST_ACCESS: u64 = 16;

/// The kinds of memory that the lanes of an access reach.
#[derive(Clone, Copy, Default)]
struct Reach {
    global: bool,
    shared: bool,
    /// The highest offset.
    stack: Option<u32>,
}

impl Stepper<'_, '_> {
    pub fn access(&mut self, access: &Access, step: &Step) -> Outcome {
        let (by, pointers) = (self.instruction(), &self.kernel.operands[3]);
        let mut reach = Reach::default();
        if by.mask != 0 {
            let window = self.find_addresses(access, by.mask, pointers)?;
            let at = Addresses { pointers, offset: 0, window, bits: 0 };
            reach = self.reach(access, at, by.mask)?;
            let is_seen = reach.global || reach.shared;
            if is_seen && !matches!(access.action, Action::Load(..)) {
                self.release_what_is_done();
            }
            self.turn.describe_access(at, by.mask);
            self.transfer(access, by, at)?;
            if reach.shared || access.scope.is_some() {
                self.acquire_from_own_cache();
            }
        }
        self.count_access(access, reach, step);
        Ok(())
    }

    /// Returns the window that they are offsets into, if any.
    fn find_addresses(&self, access: &Access, mask: Mask, pointers: &Row) -> Outcome<u64> {
        let registers = self.registers;
        let mut base = registers.value(&access.wave_part);
        if let Space::Buffer(first) = access.space {
            let [address, rest] = [first, first + 2].map(|at| registers.scalar(at, true));
            if [address & !low_bits(48), rest] != STACK_BUFFER {
                return Err(self.fault(FaultKind::Unsupported, "on a buffer that is not the stack"));
            }
            // A scalar offset counts the bytes of all lanes.
            base = (address + base) as u32 as u64 / registers.lanes as u64;
        }
        let base = base.wrapping_add_signed(access.offset);
        let own = registers.values(&access.lane_part, mask, pointers);
        lanes::update(pointers, own, mask, |_, own| own.wrapping_add(base));
        Ok(match access.space {
            Space::Flat | Space::Global => 0,
            Space::Shared => SHARED_WINDOW,
            Space::Stack | Space::Buffer(_) => PRIVATE_WINDOW,
        })
    }

    /// Also makes as much of the stack usable as the access needs and the kernel has.
    fn reach(&mut self, access: &Access, at: Addresses, mask: Mask) -> Outcome<Reach> {
        let (mut reach, first) = (Reach::default(), mask.trailing_zeros() as usize);
        let is_uniform = matches!(access.space, Space::Global | Space::Shared)
            || lanes::all_equal(at.pointers, mask, at.pointers[first].get());
        for address in lanes(if is_uniform { 1 << first } else { mask }).map(|it| at.flat(it)) {
            match window(address) {
                SHARED_WINDOW => reach.shared = true,
                PRIVATE_WINDOW => reach.stack = reach.stack.max(Some(address as u32)),
                _ => reach.global = true,
            }
        }
        if access.space == Space::Global && !reach.global {
            return Err(self.fault(
                FaultKind::GlobalOutOfBounds,
                "has an address in shared memory or on the stack",
            ));
        }
        reach.stack.map_or(Ok(()), |highest| self.extend_stack(highest.into()))?;
        Ok(reach)
    }

    fn extend_stack(&mut self, highest: u64) -> Outcome {
        let limit = self.wave.stack_limit;
        if self.kernel.descriptor.has_dynamic_stack && (limit..WILD_STACK_OFFSET).contains(&highest)
        {
            let detail = format!(
                "a thread uses offset {highest} of a stack of {limit} bytes; if it should, raise \
                 LIBOMPTARGET_STACK_SIZE, as it would need on a GPU"
            );
            return Err(Fault::new(FaultKind::StackOverflow, detail));
        }
        let end = (highest + WIDEST_ACCESS).next_multiple_of(64).min(limit);
        if end > self.wave.stack_bytes {
            let all = low_bits(self.registers.lanes as u32);
            self.turn.allocate_stack(self.wave.stack_bytes..end, all)?;
            self.wave.stack_bytes = end;
        }
        Ok(())
    }

    fn transfer(&mut self, access: &Access, mut by: Instruction, at: Addresses) -> Outcome {
        let (registers, spare) = (self.registers, &self.kernel.operands);
        let atomicity = (access.scope).map_or(Atomicity::NOT_ATOMIC, |scope| Atomicity {
            ordering: Ordering::Relaxed,
            scope,
        });
        match &access.action {
            Action::Load(pieces, extension) => {
                for piece in pieces {
                    let at = Addresses { offset: piece.offset, bits: piece.bits, ..at };
                    self.turn.load(by, &spare[0], at, atomicity)?;
                    extension.iter().for_each(|it| it.all(&spare[0], [&spare[0]; 3], by.mask));
                    registers.set_lanes(piece.register, &spare[0], by.mask);
                    by.is_counted = false;
                }
            }
            Action::Store(pieces) => {
                for piece in pieces {
                    let at = Addresses { offset: piece.offset, bits: piece.bits, ..at };
                    let values = registers.values(&piece.register, by.mask, &spare[0]);
                    self.turn.store(by, values, at, atomicity)?;
                    by.is_counted = false;
                }
            }
            Action::Update(Update { bits, data, value, to }) => {
                let [first, second] =
                    [0, 1].map(|it| registers.values(&data[it], by.mask, &spare[it]));
                let new_value = |lane: usize, old: u64| {
                    spare[2][lane].set(old);
                    let (first, second) = (first[lane].get(), second[lane].get());
                    match value {
                        Some(value) => Some(value.one([old, first, second]) & low_bits(*bits)),
                        None => (old == second).then_some(first),
                    }
                };
                let at = Addresses { bits: *bits, ..at };
                self.turn.update(by, at, atomicity, Ordering::Relaxed, new_value)?;
                to.iter().for_each(|&to| registers.set_lanes(to, &spare[2], by.mask));
            }
        }
        Ok(())
    }

    /// A flat access counts with both kinds of memory, and has to be waited for with its own.
    fn count_access(&mut self, access: &Access, reach: Reach, step: &Step) {
        let writes = !matches!(access.action, Action::Load(..));
        let counter = if step.loads.is_some() { Counter::Load } else { self.store_counter() };
        let (wave, is_flat) = (&mut *self.wave, access.space == Space::Flat);
        let loads = |is_reached: bool| step.loads.clone().filter(|_| is_reached);
        if is_flat || access.space == Space::Shared {
            let ticket = wave.waits.start(Counter::Shared, loads(reach.shared), wave.position);
            if writes && reach.shared {
                wave.unreleased.shared = Some(ticket);
            }
        }
        if access.space != Space::Shared {
            let loads = loads(reach.global || reach.stack.is_some());
            let ticket = wave.waits.start(counter, loads, wave.position);
            if writes && reach.global {
                wave.unreleased.global[counter as usize] = Some(ticket);
                let is_cached = access.scope < Some(Scope::Device);
                wave.unreleased.needs_write_back |=
                    is_cached && self.kernel.code.generation.needs_write_back;
            }
        }
    }

    pub fn scalar_load(&mut self, load: &ScalarLoad, step: &Step) -> Outcome {
        let address =
            load.address.iter().map(|it| self.registers.value(it)).fold(0, u64::wrapping_add);
        // The unit ignores the bits that would misalign a word.
        let address = address & !(u64::from(load.bytes.min(4)) - 1);
        let lane = self.wave.active_threads(self.registers).trailing_zeros() as usize;
        let mut by = Instruction { mask: 1 << lane, ..self.instruction() };
        let [value, pointers, ..] = &self.kernel.operands;
        pointers[lane].set(address);
        // The compiler widens a load where alignment shows that no other page is touched.
        let present = self.turn.bytes_from(address).clamp(1, load.bytes.into()) as u32;
        let last = address + u64::from(load.bytes) - 1;
        let unit = u64::from(load.bytes.next_power_of_two());
        let wanted = if address / unit == last / unit { present } else { load.bytes };
        for offset in (0..load.bytes).step_by(4) {
            let bits = 8 * wanted.saturating_sub(offset).min(4);
            let mut word = u64::from_le_bytes([GARBAGE; 8]) << bits;
            if bits != 0 {
                let at = Addresses { pointers, offset, window: 0, bits };
                self.turn.describe_access(at, by.mask);
                self.turn.load(by, value, at, Atomicity::NOT_ATOMIC)?;
                word |= value[lane].get();
                by.is_counted = false;
            }
            let bits = 8 * load.bytes.min(4);
            let word =
                if load.is_signed { signed(word, bits) as u64 } else { word & low_bits(bits) };
            self.registers.set_scalar(load.to + (offset / 4) as Register, false, word);
        }
        self.start(Counter::Scalar, step);
        Ok(())
    }
}
