//! One element of an array, of a type that is known only at run time.

use core::cmp::Ordering;

use super::text::Text;
use super::types::{Category, TypeCode};
use crate::{arch, fault::fatal};

/// A value of any numeric type, at the widest kind. A logical is 0 or 1.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Real(f64),
    Complex([f64; 2]),
}

impl Number {
    pub fn integer(self) -> i64 {
        if let Self::Integer(value) = self { value } else { self.real() as i64 }
    }

    pub fn real(self) -> f64 {
        self.complex()[0]
    }

    pub fn complex(self) -> [f64; 2] {
        match self {
            Self::Integer(value) => [value as f64, 0.0],
            Self::Real(value) => [value, 0.0],
            Self::Complex(value) => value,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.complex(), other.complex());
        self.combined(other, i64::wrapping_add, a + c, [a + c, b + d])
    }

    pub fn times(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.complex(), other.complex());
        self.combined(other, i64::wrapping_mul, a * c, [a * c - b * d, a * d + b * c])
    }

    /// Whichever result has the type that Fortran gives the two operands.
    fn combined(
        self,
        other: Self,
        integer: fn(i64, i64) -> i64,
        real: f64,
        complex: [f64; 2],
    ) -> Self {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => Self::Integer(integer(left, right)),
            (Self::Complex(_), _) | (_, Self::Complex(_)) => Self::Complex(complex),
            _ => Self::Real(real),
        }
    }

    pub fn conjugate(self) -> Self {
        if let Self::Complex([real, imaginary]) = self {
            Self::Complex([real, -imaginary])
        } else {
            self
        }
    }
}

#[derive(Clone, Copy)]
pub struct Element {
    address: *mut u8,
    pub code: TypeCode,
    pub bytes: usize,
}

impl Element {
    /// # Safety
    /// `address` has a value of that type and size for as long as this is used, and Fortran's rules
    /// keep other threads from it while it is written.
    pub unsafe fn new(address: *mut u8, code: TypeCode, bytes: usize) -> Self {
        Self { address, code, bytes }
    }

    pub fn address(self) -> *mut u8 {
        self.address
    }

    /// Of a logical. flang stores 0 or 1.
    pub fn is_true(self) -> bool {
        // SAFETY: the promise made to `new`, and the byte is tested for.
        self.bytes != 0 && unsafe { *self.address != 0 }
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn number(self) -> Number {
        let address = self.address;
        // SAFETY: the promise made to `new`; each read is of the element's type.
        unsafe {
            match (self.code.category(), self.bytes) {
                (Category::Logical, _) => Number::Integer(self.is_true().into()),
                (Category::Integer, 1) => Number::Integer(address.cast::<i8>().read().into()),
                (Category::Integer, 2) => Number::Integer(address.cast::<i16>().read().into()),
                (Category::Integer, 4) => Number::Integer(address.cast::<i32>().read().into()),
                (Category::Integer, _) => Number::Integer(*address.cast()),
                (Category::Real, 4) => Number::Real(address.cast::<f32>().read().into()),
                (Category::Real, _) => Number::Real(*address.cast()),
                (Category::Complex, 8) => {
                    Number::Complex(address.cast::<[f32; 2]>().read().map(f64::from))
                }
                (Category::Complex, _) => Number::Complex(*address.cast()),
                _ => unsupported(),
            }
        }
    }

    /// Converts as assignment does. A logical is true unless the number is zero.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn set(self, number: Number) {
        let (address, category) = (self.address, self.code.category());
        let integer = if category == Category::Logical {
            (number.integer() != 0).into()
        } else {
            number.integer()
        };
        // SAFETY: the promise made to `new`; each write is of the element's type.
        unsafe {
            match (category, self.bytes) {
                (Category::Integer | Category::Logical, 1) => *address.cast() = integer as i8,
                (Category::Integer | Category::Logical, 2) => *address.cast() = integer as i16,
                (Category::Integer | Category::Logical, 4) => *address.cast() = integer as i32,
                (Category::Integer | Category::Logical, _) => *address.cast() = integer,
                (Category::Real, 4) => *address.cast() = number.real() as f32,
                (Category::Real, _) => *address.cast() = number.real(),
                (Category::Complex, 8) => {
                    *address.cast() = number.complex().map(|part| part as f32)
                }
                (Category::Complex, _) => *address.cast() = number.complex(),
                _ => unsupported(),
            }
        }
    }

    pub fn is_text(self) -> bool {
        self.code.category() == Category::Character
    }

    pub fn text(self) -> Text {
        let kind = self.code.character_kind();
        // SAFETY: the promise made to `new`, and these are its bytes.
        unsafe { Text::new(self.address, self.bytes >> kind.trailing_zeros(), kind) }
    }

    pub fn set_text(self, character: impl Fn(usize) -> u32) {
        // SAFETY: the promise made to `new`.
        unsafe { self.text().fill(character) }
    }

    /// Copies the bits of `other`. A string is cut or padded.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn copy_from(self, other: Self) {
        self.copy_inline(other)
    }

    #[inline(always)]
    pub fn copy_inline(self, other: Self) {
        // Workaround(unguarded-memset): a kernel that calls this outside a region has to stay generic.
        arch::opaque_call();
        if self.is_text() {
            return self.set_text(|index| other.text().at(index));
        }
        let bytes = self.bytes.min(other.bytes);
        let is_in_words = (self.address.addr() | other.address.addr() | bytes).is_multiple_of(4);
        // SAFETY: the promise made to `new`, for both; the words are aligned.
        unsafe {
            match is_in_words {
                true => self.address.cast::<u32>().copy_from(other.address.cast(), bytes / 4),
                false => self.address.copy_from(other.address, bytes),
            }
        }
    }

    /// Blanks for a string, and otherwise zeros.
    pub fn clear(self) {
        match self.is_text() {
            true => self.set_text(|_| b' '.into()),
            // SAFETY: the promise made to `new`.
            false => unsafe { self.address.write_bytes(0, self.bytes) },
        }
    }

    /// `None` for a NaN. Complex numbers are only ever equal.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        if self.is_text() {
            return Some(self.text().compare(other.text()));
        }
        // An integer is converted to the other's kind first.
        let is_single = |it: Self| {
            it.code == TypeCode::of(Category::Real, 4)
                || it.code == TypeCode::of(Category::Complex, 4)
        };
        let beside = |number, other| match number {
            Number::Integer(value) if is_single(other) => [(value as f32).into(), 0.0],
            _ => Number::complex(number),
        };
        match (self.number(), other.number()) {
            (Number::Integer(left), Number::Integer(right)) => Some(left.cmp(&right)),
            (left, right) => {
                let ([a, b], [c, d]) = (beside(left, other), beside(right, self));
                a.partial_cmp(&c).filter(|_| b == d)
            }
        }
    }
}

fn unsupported() -> ! {
    fatal!(
        "Fortran's library on a device computes only with integers up to kind 8, and reals of kinds 4 and 8"
    )
}
