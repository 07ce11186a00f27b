//! Intrinsic assignment of arrays and strings.

use core::ops::Range;

use super::descriptor::{Descriptor, type_code};
use crate::fault::fatal;
use crate::heap;

/// `target = source`. An allocatable target takes the source's shape and length.
///
/// # Safety
/// No other thread uses the target, and an allocatable one has its memory from `malloc`.
pub unsafe fn assign(target: Descriptor, source: Descriptor) {
    // Derived types may need deep copies and finalizers; wide characters, another blank.
    if target.type_code() >= type_code::DERIVED || target.type_code() != source.type_code() {
        fatal!("only intrinsic types can be assigned as whole arrays here; assign in a loop")
    }
    let is_broadcast = source.dimensions().len() < target.dimensions().len();

    let conforms = !target.base().is_null() && (is_broadcast || have_one_shape(target, source));
    let is_replaced =
        target.is_allocatable() && !(conforms && target.element_bytes() == source.element_bytes());
    if !is_replaced && !conforms || is_broadcast && target.base().is_null() {
        fatal!("the two sides of an array assignment differ in shape")
    }

    let shape = if is_broadcast { target } else { source };
    let (count, source_bytes) = (shape.count(), source.element_bytes());
    let (from, to) = (span(source), span(target));
    let is_staged = is_replaced || (from.start < to.end && to.start < from.end);
    let stage =
        if is_staged { heap::allocate((count * source_bytes).max(1)) } else { source.base() };
    if is_staged && stage.is_null() {
        fatal!("an array assignment ran out of memory")
    }
    let staged = |index: usize| stage.wrapping_add(index * source_bytes);
    // SAFETY: each address is that of an element of an array or of the stage, and the caller
    // answers for the target.
    unsafe {
        for index in (0..count).take_while(|_| is_staged) {
            staged(index).copy_from_nonoverlapping(source.element(index), source_bytes);
        }
        if is_replaced {
            heap::release(target.base());
            return target.lay_out(stage, source_bytes, shape);
        }
        let copied = source_bytes.min(target.element_bytes());
        for index in 0..count {
            let (place, value) = (
                target.element(index),
                if is_staged { staged(index) } else { source.element(index) },
            );
            place.copy_from_nonoverlapping(value, copied);
            place.add(copied).write_bytes(b' ', target.element_bytes() - copied);
        }
        if is_staged {
            heap::release(stage);
        }
    }
}

/// The addresses between the array's lowest and highest byte.
fn span(array: Descriptor) -> Range<usize> {
    let mut span = array.base().addr()..array.base().addr() + array.element_bytes();
    for dimension in array.dimensions() {
        let reach = (dimension.extent as isize - 1).wrapping_mul(dimension.stride_bytes);
        let bound = if reach < 0 { &mut span.start } else { &mut span.end };
        *bound = bound.wrapping_add_signed(reach);
    }
    span
}

fn have_one_shape(left: Descriptor, right: Descriptor) -> bool {
    left.dimensions()
        .iter()
        .zip(right.dimensions())
        .all(|(left, right)| left.extent == right.extent)
}
