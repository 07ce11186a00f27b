//! Plain loads and stores of the shapes that are common enough to be done for all lanes at once.
//! Each function returns whether it did the access. If not, `access` does it lane by lane, and
//! finds any fault.

use std::cell::Cell;

use super::{
    memory::{Action, Owner, PRIVATE_WINDOW, Region, window},
    operands::{Addresses, Instruction},
    turn::Turn,
};
use crate::lanes::{self, Mask, Row, low_bits};

impl Turn<'_> {
    pub(super) fn load_in_bulk(&mut self, by: Instruction, to: &Row, at: Addresses) -> bool {
        let (pointers, mask, bits) = (at.pointers, by.mask, low_bits(at.bits));
        let pointer = pointers[by.first_lane()].get();
        let (address, is_uniform) =
            (at.flat(by.first_lane()), lanes::all_equal(pointers, mask, pointer));
        if window(address) == PRIVATE_WINDOW {
            let row = self.private_row(address, at, mask).filter(|_| is_uniform);
            return row
                .map(|(words, shift)| {
                    lanes::update(to, words, mask, |_, word| word >> shift & bits)
                })
                .is_some();
        } else if self.device.races.is_some() {
            return false;
        } else if is_uniform {
            let value = self.peek(by, by.first_lane(), address, at.bytes());
            return value.map(|value| lanes::fill(to, mask, |_| value & bits)).is_ok();
        }
        let Some(region) = self.region(address, at, Action::Read) else { return false };
        match at.bits {
            32 => runs(to, mask, at, |address, to| region.read::<u32>(address, to)),
            64 => runs(to, mask, at, |address, to| region.read::<u64>(address, to)),
            _ => false,
        }
    }

    pub(super) fn store_in_bulk(&mut self, by: Instruction, from: &Row, at: Addresses) -> bool {
        let (pointers, mask) = (at.pointers, by.mask);
        let pointer = pointers[by.first_lane()].get();
        let address = at.flat(by.first_lane());
        if window(address) == PRIVATE_WINDOW {
            let row = self
                .private_row(address, at, mask)
                .filter(|_| lanes::all_equal(pointers, mask, pointer));
            let Some((words, shift)) = row else { return false };
            let bits = low_bits(at.bytes() as u32 * 8) << shift;
            lanes::update(words, from, mask, |word, value| word & !bits | value << shift & bits);
            return true;
        } else if self.device.races.is_some() {
            return false;
        }
        let Some(region) = self.region(address, at, Action::Write) else { return false };
        let mut changes = 0;
        let is_done = match at.bits {
            32 => runs(from, mask, at, |to, from| region.write::<u32>(to, from, &mut changes)),
            64 => runs(from, mask, at, |to, from| region.write::<u64>(to, from, &mut changes)),
            _ => false,
        };
        self.device.changes += u64::from(changes != 0);
        is_done
    }

    /// The private word at an address in every lane's stack, and the first bit of the access.
    fn private_row(&mut self, address: u64, at: Addresses, mask: Mask) -> Option<(&Row, u32)> {
        let (private, offset) = (&mut self.warp.private, address as u32);
        let is_live = private.holds(offset, at.bytes(), mask);
        let (words, shift) = is_live.then(|| private.row(offset, at.bytes()))??;
        Some((Cell::from_mut(words).as_slice_of_cells(), shift))
    }

    /// The allocation around an address, if only the device uses it.
    fn region(&mut self, address: u64, at: Addresses, action: Action) -> Option<Region<'_>> {
        let (region, owner) = self.device.memory.region(address, at.bytes())?;
        let is_allowed = matches!(
            (owner, action),
            (Owner::Host | Owner::Heap | Owner::Variable, _) | (Owner::Constant, Action::Read)
        );
        is_allowed.then_some(region)
    }
}

/// Calls `access` with an address and the values that go with it: all at once if the lanes'
/// addresses are consecutive, and else one by one.
#[inline]
fn runs(
    values: &Row,
    mask: Mask,
    at: Addresses,
    mut access: impl FnMut(u64, &Row) -> Option<()>,
) -> bool {
    let address = |lane: usize| at.pointers[lane].get().wrapping_add(at.offset.into());
    match lanes::consecutive(at.pointers, mask, at.bytes()) {
        Some(run) => access(address(0), &values[..run.len()]).is_some(),
        None => {
            lanes::try_each(mask, |lane| access(address(lane), std::slice::from_ref(&values[lane])))
        }
    }
}
