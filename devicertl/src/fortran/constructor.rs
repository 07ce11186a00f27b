//! An array constructor whose size is not known until its values have been computed.

use super::assign::{Temporary, copy_bits};
use super::derived;
use super::descriptor::{Descriptor, Dimension};
use super::element::Element;
use super::memory;

/// flang gives it 80 bytes of the stack.
pub struct Constructor {
    array: Descriptor,
    count: usize,
    /// In elements.
    capacity: usize,
    /// Whether the first value's length is that of all.
    takes_length: bool,
}

impl Constructor {
    /// `array` may have its final extent already, and then its elements too.
    pub fn new(array: Descriptor, takes_length: bool) -> Self {
        let capacity = if array.is_allocated() { array.count() } else { 0 };
        Self { array, count: 0, capacity, takes_length }
    }

    #[unsafe(link_section = "devicertl.noinline")]
    pub fn push(&mut self, values: Descriptor) {
        if core::mem::take(&mut self.takes_length) && !self.array.is_allocated() {
            self.array.set_type(values.ty());
        }
        let first = self.make_room(values.count());
        let part = Temporary::referring_to(self.array);
        let dimension = Dimension { extent: values.count(), ..self.array.dimension(0) };
        // SAFETY: these are the elements that room was just made for.
        unsafe {
            part.0.set_dimension(0, dimension);
            part.0.set_base(self.array.base().add(first * self.array.ty().bytes));
        }
        copy_bits(part.0, values);
        derived::deepen(part.0);
        part.release(false);
    }

    /// # Safety
    /// `value` has one of the array's elements, of an intrinsic type.
    pub unsafe fn push_scalar(&mut self, value: *mut u8) {
        let (index, ty) = (self.make_room(1), self.array.ty());
        // SAFETY: the caller's promise.
        self.array.element(index).copy_from(unsafe { Element::new(value, ty.code, ty.bytes) });
    }

    /// Returns the index of the first of `more` elements.
    #[unsafe(link_section = "devicertl.noinline")]
    fn make_room(&mut self, more: usize) -> usize {
        let (array, first, bytes) = (self.array, self.count, self.array.ty().bytes);
        let (mut base, extent) = (array.base(), array.extent(0).max(first + more));
        self.count += more;
        if base.is_null() || extent > self.capacity {
            self.capacity = extent.max(2 * self.capacity);
            let old = core::mem::replace(
                &mut base,
                memory::allocate(self.capacity.saturating_mul(bytes)),
            );
            // SAFETY: an array that grows has the old block from here, with `first` elements in it.
            unsafe {
                base.copy_from_nonoverlapping(old, first * bytes);
                memory::release(old);
            }
        }
        array.set_bounds(0, 1, extent);
        // SAFETY: the capacity is at least that extent.
        unsafe { array.lay_out(base, bytes as isize) };
        first
    }
}
