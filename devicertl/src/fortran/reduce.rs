//! Reductions of a whole array to a scalar. Flang inlines these from -O1 on.

use core::ops::{Add, Mul};

use super::descriptor::Descriptor;

pub trait Number: Copy + PartialOrd + Add<Output = Self> + Mul<Output = Self> + From<i8> {
    /// `maxval` and `minval` of no elements.
    const LOWEST: Self;
    const HIGHEST: Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Number for $number {
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;
        }
    )*};
}
numbers!(i32, i64, f32, f64);

/// An array whose elements have type `T`, less those that a mask leaves out.
pub struct Elements<T> {
    array: Descriptor,
    mask: Option<Descriptor>,
    element: core::marker::PhantomData<T>,
}

impl<T: Number> Elements<T> {
    /// # Safety
    /// The array's elements have type `T`, and the mask is logical and conforms to it.
    pub unsafe fn of(array: Descriptor, mask: Option<Descriptor>) -> Self {
        Self { array, mask, element: core::marker::PhantomData }
    }

    fn values(self) -> impl Iterator<Item = T> {
        (0..self.array.count())
            // SAFETY: the promise made to `of`.
            .filter(move |&index| self.mask.is_none_or(|mask| unsafe { mask.is_true(index) }))
            // SAFETY: the promise made to `of`.
            .map(move |index| unsafe { self.array.element(index).cast::<T>().read() })
    }

    pub fn sum(self) -> T {
        self.values().fold(0.into(), T::add)
    }

    pub fn product(self) -> T {
        self.values().fold(1.into(), T::mul)
    }

    pub fn largest(self) -> T {
        self.best(T::gt).unwrap_or(T::LOWEST)
    }

    pub fn smallest(self) -> T {
        self.best(T::lt).unwrap_or(T::HIGHEST)
    }

    /// A NaN wins only if every element is one.
    fn best(self, is_better: impl Fn(&T, &T) -> bool) -> Option<T> {
        let is_nan = |value: T| value.partial_cmp(&value).is_none();
        self.values()
            .reduce(|best, next| if is_better(&next, &best) || is_nan(best) { next } else { best })
    }

    pub fn dot(self, other: Self) -> T {
        if self.array.type_code() != other.array.type_code() {
            crate::fault::fatal!("dot_product of two kinds needs -O1 or a conversion on a device")
        }
        self.values().zip(other.values()).fold(0.into(), |sum, (left, right)| sum + left * right)
    }
}

/// # Safety
/// The mask is logical.
pub unsafe fn count_true(mask: Descriptor) -> usize {
    // SAFETY: the caller's promise, and the index is below the count.
    (0..mask.count()).filter(|&index| unsafe { mask.is_true(index) }).count()
}
