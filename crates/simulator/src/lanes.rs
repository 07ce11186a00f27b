//! Sets of lanes, and functions applied to all the lanes of a set.

use std::{cell::Cell, iter, rc::Rc};

/// One bit for each lane of a warp.
pub type Mask = u64;

pub const MAX_LANES: usize = 64;

/// One value for each lane. A value narrower than 64 bits is kept zero-extended.
pub type Row = [Cell<u64>];

pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % MAX_LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A value with the lowest `count` bits set.
pub fn low_bits(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64u32.saturating_sub(count))
}

/// How many lanes there are, if they are the first ones with no gap: a loop over those vectorizes.
fn dense(mask: Mask) -> Option<usize> {
    (mask & mask.wrapping_add(1) == 0 && mask > 1).then(|| mask.trailing_ones() as usize)
}

/// The lanes of `mask` that hold a value.
#[inline]
pub fn equal_to(row: &Row, mask: Mask, value: u64) -> Mask {
    if all_equal(row, mask, value) {
        return mask;
    }
    lanes(mask).fold(0, |all, lane| all | Mask::from(row[lane].get() == value) << lane)
}

#[inline]
pub fn all_equal(row: &Row, mask: Mask, value: u64) -> bool {
    let differ = |differences: u64, own: &Cell<u64>| differences | own.get() ^ value;
    0 == match dense(mask) {
        Some(count) if row[count - 1].get() != value => 1,
        Some(count) => row[..count].iter().fold(0, differ),
        None => lanes(mask).map(|lane| &row[lane]).fold(0, differ),
    }
}

/// The row's active part, if that is its first lanes and their values go up in equal steps.
#[inline]
pub fn consecutive(row: &Row, mask: Mask, step: u64) -> Option<&Row> {
    let row = &row[..dense(mask)?];
    let steps = row.iter().zip(&row[1..]).map(|(low, high)| high.get().wrapping_sub(low.get()));
    (steps.fold(0, |differences, each| differences | each ^ step) == 0).then_some(row)
}

/// Stops at the first lane for which the action fails, and returns whether none did.
#[inline]
pub fn try_each(mask: Mask, action: impl FnMut(usize) -> Option<()>) -> bool {
    match dense(mask) {
        Some(count) => (0..count).try_for_each(action).is_some(),
        None => lanes(mask).try_for_each(action).is_some(),
    }
}

#[inline]
pub fn fill(row: &Row, mask: Mask, value: impl Fn(usize) -> u64) {
    match dense(mask) {
        Some(count) => row[..count].iter().zip(0..).for_each(|(to, lane)| to.set(value(lane))),
        None => lanes(mask).for_each(|lane| row[lane].set(value(lane))),
    }
}

/// Sets each lane of a row from its old value and that of another row.
#[inline]
pub fn update(to: &Row, from: &Row, mask: Mask, value: impl Fn(u64, u64) -> u64) {
    let set = |(to, from): (&Cell<u64>, &Cell<u64>)| to.set(value(to.get(), from.get()));
    match dense(mask) {
        Some(count) => to[..count].iter().zip(from).for_each(set),
        None => lanes(mask).map(|lane| (&to[lane], &from[lane])).for_each(set),
    }
}

pub fn copy(to: &Row, from: &Row, mask: Mask) {
    update(to, from, mask, |_, value| value);
}

/// A function of three values, compiled together with its loop over the lanes.
pub trait Lanewise {
    fn one(&self, values: [u64; 3]) -> u64;
    fn all(&self, to: &Row, from: [&Row; 3], mask: Mask);
}

impl<F: Fn(u64, u64, u64) -> u64> Lanewise for F {
    fn one(&self, [a, b, c]: [u64; 3]) -> u64 {
        self(a, b, c)
    }

    fn all(&self, to: &Row, [a, b, c]: [&Row; 3], mask: Mask) {
        if let Some(count) = dense(mask) {
            let (to, a, b, c) = (&to[..count], &a[..count], &b[..count], &c[..count]);
            (0..count).for_each(|i| to[i].set(self(a[i].get(), b[i].get(), c[i].get())));
        } else {
            lanes(mask).for_each(|i| to[i].set(self(a[i].get(), b[i].get(), c[i].get())));
        }
    }
}

pub type Function = Rc<dyn Lanewise>;

pub fn function(each: impl Fn(u64, u64, u64) -> u64 + 'static) -> Function {
    Rc::new(each)
}
