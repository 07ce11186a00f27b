//! Flang's array descriptor, which is `CFI_cdesc_t` of `ISO_Fortran_binding.h`.

use core::ptr::NonNull;
use core::slice;

/// The values of `CFI_type_t` that the runtime tells apart.
pub mod type_code {
    use core::ops::RangeInclusive;

    pub const INTEGER: RangeInclusive<i8> = 7..=10;
    pub const WIDE_LOGICAL: RangeInclusive<i8> = 13..=15;
    pub const REAL_4: i8 = 27;
    pub const REAL_8: i8 = 28;
    pub const LOGICAL_1: i8 = 39;
    pub const CHARACTER: i8 = 40;
    pub const DERIVED: i8 = 42;
}

const ALLOCATABLE: u8 = 2;

#[repr(C)]
struct Header {
    base: *mut u8,
    element_bytes: usize,
    version: i32,
    rank: u8,
    type_code: i8,
    attribute: u8,
    extra: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dimension {
    pub lower_bound: isize,
    pub extent: usize,
    pub stride_bytes: isize,
}

/// The address of a header that is followed by one [`Dimension`] for each of its rank.
///
/// Only compiled Fortran makes these, as arguments, so each is valid for the call that got it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Descriptor(NonNull<Header>);

impl Descriptor {
    fn header(&self) -> &Header {
        // SAFETY: only `lay_out` writes a header, and it holds no such borrow.
        unsafe { &*self.0.as_ptr() }
    }

    fn first_dimension(self) -> *mut Dimension {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    pub fn dimensions(&self) -> &[Dimension] {
        // SAFETY: the layout that this type stands for.
        unsafe { slice::from_raw_parts(self.first_dimension(), self.header().rank.into()) }
    }

    /// Null if it is not allocated.
    pub fn base(self) -> *mut u8 {
        self.header().base
    }

    pub fn element_bytes(self) -> usize {
        self.header().element_bytes
    }

    pub fn type_code(self) -> i8 {
        self.header().type_code
    }

    pub fn is_allocatable(self) -> bool {
        self.header().attribute == ALLOCATABLE
    }

    pub fn count(self) -> usize {
        self.dimensions().iter().map(|dimension| dimension.extent).product()
    }

    /// The address of an element, counted from 0 in array element order. A scalar is every element.
    pub fn element(self, mut index: usize) -> *mut u8 {
        let mut address = self.base();
        for dimension in self.dimensions() {
            let extent = dimension.extent.max(1);
            address = address.wrapping_offset((index % extent) as isize * dimension.stride_bytes);
            index /= extent;
        }
        address
    }

    /// Whether an element of a logical array is true. Flang stores 0 or 1.
    ///
    /// # Safety
    /// It is a logical scalar, or a logical array with more than `index` elements.
    pub unsafe fn is_true(self, index: usize) -> bool {
        // SAFETY: the caller's promise, and every logical has a first byte.
        unsafe { *self.element(index) != 0 }
    }

    /// Makes this describe contiguous elements at `base`, with the bounds of `like`.
    ///
    /// # Safety
    /// The ranks are equal, or `like` is a scalar, and `base` has room for the elements.
    pub unsafe fn lay_out(self, base: *mut u8, element_bytes: usize, like: Self) {
        let mut stride_bytes = element_bytes as isize;
        // SAFETY: the caller's promise, and no borrow of either descriptor is live.
        unsafe {
            for axis in 0..like.dimensions().len() {
                let dimension = like.first_dimension().add(axis).read();
                self.first_dimension().add(axis).write(Dimension { stride_bytes, ..dimension });
                stride_bytes *= dimension.extent as isize;
            }
            (*self.0.as_ptr()).base = base;
            (*self.0.as_ptr()).element_bytes = element_bytes;
        }
    }
}
