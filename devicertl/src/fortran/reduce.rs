//! Reductions and searches, over a whole array or along one of its dimensions.

use core::cmp::Ordering;

use super::descriptor::Descriptor;
use super::element::{Element, Number};
use super::text::position;
use super::types::Category;
use crate::{fault::fatal, math};

/// Elements that are evenly spaced in array element order, less those that a mask leaves out.
#[derive(Clone, Copy)]
pub struct Line {
    pub array: Descriptor,
    mask: Option<Descriptor>,
    first: usize,
    step: usize,
    pub length: usize,
}

impl Line {
    pub fn whole(array: Descriptor, mask: Option<Descriptor>) -> Self {
        if mask.is_some_and(|mask| mask.rank() != 0 && !mask.has_shape_of(array)) {
            fatal!("an intrinsic's mask has another shape than its array")
        }
        Self { array, mask, first: 0, step: 1, length: array.count() }
    }

    /// The line along `axis` that has this number among them all.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn along(self, axis: usize, number: usize) -> Self {
        let (step, length) = (self.array.count_before(axis).max(1), self.array.extent(axis));
        Self { first: number % step + number / step * step * length, step, length, ..self }
    }

    pub fn index(self, place: usize) -> usize {
        self.first + place * self.step
    }

    #[unsafe(link_section = "devicertl.noinline")]
    fn get(self, place: usize) -> Option<Element> {
        let index = self.index(place);
        self.mask
            .is_none_or(|mask| mask.element(index).is_true())
            .then(|| self.array.element(index))
    }

    fn numbers(self) -> impl Iterator<Item = Number> {
        (0..self.length).filter_map(move |place| self.get(place)).map(Element::number)
    }

    /// Of logicals it is `count`.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn sum(self) -> Number {
        self.numbers().fold(Number::Integer(0), Number::plus)
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn product(self) -> Number {
        self.numbers().reduce(Number::times).unwrap_or(Number::Integer(1))
    }

    /// `iall` or `all`.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn and(self) -> Number {
        Number::Integer(self.numbers().fold(-1, |all, it| all & it.integer()))
    }

    /// `iany` or `any`.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn or(self) -> Number {
        Number::Integer(self.numbers().fold(0, |any, it| any | it.integer()))
    }

    /// `iparity` or `parity`.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn xor(self) -> Number {
        Number::Integer(self.numbers().fold(0, |odd, it| odd ^ it.integer()))
    }

    /// The squares are scaled, so that they neither overflow nor vanish.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn norm(self) -> Number {
        let largest = self.numbers().fold(0.0, |most, it| it.real().abs().max(most));
        let scale = if largest == 0.0 || largest.is_infinite() { 1.0 } else { largest };
        let squares: f64 = self.numbers().map(|it| it.real() / scale).map(|it| it * it).sum();
        Number::Real(scale * math::sqrt(squares.abs()))
    }

    pub fn largest(self) -> Number {
        self.extreme_number(Ordering::Greater)
    }

    pub fn smallest(self) -> Number {
        self.extreme_number(Ordering::Less)
    }

    #[unsafe(link_section = "devicertl.noinline")]
    fn extreme_number(self, better: Ordering) -> Number {
        let ty = self.array.ty();
        let (sign, most) = (-(better as i64), i64::MAX >> (64 - 8 * ty.bytes.clamp(1, 8)));
        match (self.extreme(better), ty.code.category()) {
            (Some(element), _) => element.number(),
            (None, Category::Real) if ty.bytes == 4 => {
                Number::Real(sign as f64 * f64::from(f32::MAX))
            }
            (None, Category::Real) => Number::Real(sign as f64 * f64::MAX),
            (None, _) => Number::Integer(if sign < 0 { !most } else { most }),
        }
    }

    fn extreme(self, better: Ordering) -> Option<Element> {
        self.get(self.locate(better, false).checked_sub(1)?)
    }

    /// `maxval` or `minval`, of strings too.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn store_extreme(self, better: Ordering, result: Element) {
        if !result.is_text() {
            return result.set(self.extreme_number(better));
        }
        // The host's library takes the last character of ASCII for the greatest of kind 1.
        let greatest = if result.code.character_kind() == 1 { 0x7f } else { u32::MAX };
        match self.extreme(better) {
            Some(element) => result.copy_from(element),
            None => result.set_text(|_| if better.is_gt() { 0 } else { greatest }),
        }
    }

    /// The place from 1 of the best element, or 0. A NaN wins only if every element is one.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn locate(self, better: Ordering, is_backward: bool) -> usize {
        let mut best: Option<(usize, Element)> = None;
        for (place, element) in (0..self.length).filter_map(|it| Some((it, self.get(it)?))) {
            let is_better = best.is_none_or(|(_, best)| match element.compare(best) {
                Some(order) => order == better || order.is_eq() && is_backward,
                None => {
                    best.compare(best).is_none()
                        && (is_backward || element.compare(element).is_some())
                }
            });
            if is_better {
                best = Some((place, element));
            }
        }
        best.map_or(0, |(place, _)| place + 1)
    }

    /// The place from 1 of an element that equals `value`, or 0.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn find(self, value: Descriptor, is_backward: bool) -> usize {
        let is_equal = |it: Element| it.compare(value.element(0)) == Some(Ordering::Equal);
        position(self.length, is_backward, |place| self.get(place).is_some_and(is_equal))
    }
}

/// The axis, counted from 0, that an intrinsic's `dim` names among `rank`.
pub fn axis_of(dim: i32, rank: usize) -> usize {
    let axis = (dim as usize).wrapping_sub(1);
    if axis < rank { axis } else { fatal!("an intrinsic's `dim` is no dimension of its array") }
}

/// Allocates `result`, and has `store` fill in the element for each line along `dim`.
#[inline(always)]
pub fn along(result: Descriptor, whole: Line, dim: i32, store: impl Fn(Line, Element)) {
    let axis = axis_of(dim, whole.array.rank());
    result.allocate_with(|it| whole.array.extent(it + usize::from(it >= axis)));
    (0..result.count()).for_each(|it| store(whole.along(axis, it), result.element(it)));
}

/// Allocates `result` as the subscripts of the element at `place`, which is from 1. For 0 they are 0.
#[unsafe(link_section = "devicertl.noinline")]
pub fn subscripts(result: Descriptor, array: Descriptor, place: usize) {
    result.allocate_with(|_| array.rank());
    for axis in 0..array.rank() {
        let subscript = place.checked_sub(1).map_or(0, |index| 1 + subscript(array, index, axis));
        result.element(axis).set(Number::Integer(subscript as i64));
    }
}

/// The place from 0 along `axis` of the element that has `index`.
#[unsafe(link_section = "devicertl.noinline")]
pub fn subscript(array: Descriptor, index: usize, axis: usize) -> usize {
    index / array.count_before(axis).max(1) % array.extent(axis).max(1)
}
