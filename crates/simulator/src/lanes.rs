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
    (mask & mask.wrapping_add(1) == 0).then(|| mask.trailing_ones() as usize)
}

/// The lanes of `mask` whose value passes a test.
#[inline]
pub fn matching(row: &Row, mask: Mask, test: impl Fn(u64) -> bool) -> Mask {
    let bit = |lane: usize, value: &Cell<u64>| Mask::from(test(value.get())) << lane;
    match dense(mask) {
        Some(count) => row[..count].iter().zip(0..).fold(0, |all, (v, lane)| all | bit(lane, v)),
        None => lanes(mask).fold(0, |all, lane| all | bit(lane, &row[lane])),
    }
}

#[inline]
pub fn each(mask: Mask, action: impl FnMut(usize)) {
    match dense(mask) {
        Some(count) => (0..count).for_each(action),
        None => lanes(mask).for_each(action),
    }
}

#[inline]
pub fn all_equal(row: &Row, mask: Mask, value: u64) -> bool {
    let mut differences = 0;
    each(mask, |lane| differences |= row[lane].get() ^ value);
    differences == 0
}

#[inline]
pub fn fill(row: &Row, mask: Mask, value: impl Fn(usize) -> u64) {
    each(mask, |lane| row[lane].set(value(lane)));
}

pub fn copy(to: &Row, from: &Row, mask: Mask) {
    Lanewise::all(&|value, _, _| value, to, [from; 3], mask);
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
