//! The integer types that loops count in.

use core::ops::{Add, Div, Mul, Rem, Shr, Sub};

/// `u32` or `u64`. Signed loop variables travel as their two's complement.
pub trait Counter:
    'static
    + Copy
    + Ord
    + From<u32>
    + Into<u64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Shr<u32, Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    const MAX: Self;

    fn truncate(value: u64) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn wrapping_mul(self, other: Self) -> Self;
    fn saturating_add(self, other: Self) -> Self;
    fn saturating_mul(self, other: Self) -> Self;

    /// Division by a number known not to be zero, without the check that `/` would leave behind.
    fn over(self, divisor: Self) -> Self {
        self / divisor.max(Self::ONE)
    }

    fn modulo(self, divisor: Self) -> Self {
        self % divisor.max(Self::ONE)
    }
}

/// A loop variable's type, as the ABI's suffixes `4`, `4u`, `8` and `8u` name it.
pub trait Variable: Copy + Ord {
    type Bits: Counter;
    const MIN: Self;
    const MAX: Self;

    fn bits(self) -> Self::Bits;
    fn from_bits(bits: Self::Bits) -> Self;

    /// `self + count * size`, telling the optimizer that a signed result does not overflow.
    ///
    /// # Safety
    /// It does not.
    unsafe fn advance(self, count: Self::Bits, size: Self::Bits) -> Self;
}

macro_rules! counter {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Counter for $unsigned {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MAX: Self = <$unsigned>::MAX;

            fn truncate(value: u64) -> Self {
                value as Self
            }
            counter!(@inherent wrapping_add wrapping_sub wrapping_mul saturating_add saturating_mul);
        }
        counter!(@variable $unsigned, $unsigned);
        counter!(@variable $signed, $unsigned);
    )*};
    (@inherent $($method:ident)*) => {$(
        fn $method(self, other: Self) -> Self {
            Self::$method(self, other)
        }
    )*};
    (@variable $type:ty, $bits:ty) => {
        impl Variable for $type {
            type Bits = $bits;
            const MIN: Self = <$type>::MIN;
            const MAX: Self = <$type>::MAX;

            fn bits(self) -> $bits {
                self as $bits
            }

            fn from_bits(bits: $bits) -> Self {
                bits as Self
            }

            #[inline(always)]
            unsafe fn advance(self, count: $bits, size: $bits) -> Self {
                if <$type>::MIN == 0 {
                    return self.wrapping_add(count.wrapping_mul(size) as Self);
                }
                // SAFETY: the caller's promise.
                unsafe { self.unchecked_add((count as Self).unchecked_mul(size as Self)) }
            }
        }
    };
}

counter! {
    u32, i32;
    u64, i64;
}
