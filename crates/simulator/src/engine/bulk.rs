//! Plain loads and stores of the shapes that are common enough to be done for all lanes at once.
//! Each function returns whether it did the access. If not, `access` does it lane by lane, and
//! finds any fault.

use std::cell::Cell;

use super::turn::Turn;
use crate::{
    code::Address,
    lanes::{self, Mask, Row, low_bits},
    memory::{Action, Owner, PRIVATE_WINDOW, Region, window},
};

impl Turn<'_> {
    pub fn load_in_bulk(&mut self, to: &Row, at: Address) -> bool {
        let (pointers, mask, bits) = (self.row(at.pointer), self.group.mask, low_bits(at.bits));
        let pointer = self.first(at.pointer);
        let (address, is_uniform) = (at.flat(pointer), lanes::all_equal(pointers, mask, pointer));
        if window(address) == PRIVATE_WINDOW {
            let row = self.private_row(address, at).filter(|_| is_uniform);
            return row
                .map(|(words, shift)| {
                    lanes::update(to, words, mask, |_, word| word >> shift & bits)
                })
                .is_some();
        } else if self.device.races.is_some() {
            return false;
        } else if is_uniform {
            let value = self.peek(mask.trailing_zeros() as usize, address, at.bytes());
            return value.map(|value| lanes::fill(to, mask, |_| value & bits)).is_ok();
        }
        let Some(region) = self.region(address, at, Action::Read) else { return false };
        match at.bits {
            32 => runs(pointers, to, mask, at, |address, to| region.read::<u32>(address, to)),
            64 => runs(pointers, to, mask, at, |address, to| region.read::<u64>(address, to)),
            _ => false,
        }
    }

    pub fn store_in_bulk(&mut self, from: &Row, at: Address) -> bool {
        let (pointers, mask) = (self.row(at.pointer), self.group.mask);
        let pointer = self.first(at.pointer);
        let address = at.flat(pointer);
        if window(address) == PRIVATE_WINDOW {
            let row =
                self.private_row(address, at).filter(|_| lanes::all_equal(pointers, mask, pointer));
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
            32 => runs(pointers, from, mask, at, |to, from| {
                region.write::<u32>(to, from, &mut changes)
            }),
            64 => runs(pointers, from, mask, at, |to, from| {
                region.write::<u64>(to, from, &mut changes)
            }),
            _ => false,
        };
        self.note_write(changes != 0);
        is_done
    }

    /// The private word at an address in every lane's stack, and the first bit of the access.
    fn private_row(&mut self, address: u64, at: Address) -> Option<(&Row, u32)> {
        let (private, offset) = (&mut self.warp.private, address as u32);
        let is_live = private.holds(offset, at.bytes(), self.group.mask);
        let (words, shift) = is_live.then(|| private.row(offset, at.bytes()))??;
        Some((Cell::from_mut(words).as_slice_of_cells(), shift))
    }

    /// The allocation around an address, if only the device uses it.
    fn region(&mut self, address: u64, at: Address, action: Action) -> Option<Region<'_>> {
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
    pointers: &Row,
    values: &Row,
    mask: Mask,
    at: Address,
    mut access: impl FnMut(u64, &Row) -> Option<()>,
) -> bool {
    let address = |lane: usize| pointers[lane].get().wrapping_add(at.offset.into());
    match lanes::consecutive(pointers, mask, at.bytes()) {
        Some(run) => access(address(0), &values[..run.len()]).is_some(),
        None => {
            lanes::try_each(mask, |lane| access(address(lane), std::slice::from_ref(&values[lane])))
        }
    }
}
