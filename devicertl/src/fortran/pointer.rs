//! Pointer assignment and `associated`.

use super::descriptor::Descriptor;
use super::types::Category;
use crate::fault::fatal;

/// `pointer(lower:) => target`
pub fn associate_from(pointer: Descriptor, target: Descriptor, lower_bounds: Descriptor) {
    pointer.refer_to(target);
    for axis in 0..pointer.rank() {
        pointer.set_lower_bound(axis, lower_bounds.element(axis).number().integer() as isize);
    }
}

/// `pointer(lower:upper) => target`, where `bounds` has the two for each axis.
#[unsafe(link_section = "devicertl.noinline")]
pub fn remap(pointer: Descriptor, target: Descriptor, bounds: Descriptor, takes_type: bool) {
    let (base, count, ty) = (target.base(), target.count(), target.ty());
    let is_strided = target.rank() == 1;
    let stride_bytes =
        if is_strided { target.dimension(0).stride_bytes } else { ty.bytes as isize };
    let fits = is_strided || target.is_contiguous(target.rank());
    if takes_type || ty.code.category() == Category::Character {
        pointer.set_type(ty);
    }
    for axis in 0..pointer.rank() {
        let [lower, upper] =
            [0, 1].map(|it| bounds.element(2 * axis + it).number().integer() as isize);
        pointer.set_bounds(axis, lower, (upper - lower + 1).max(0) as usize);
    }
    if !fits || pointer.count() > count {
        fatal!("a pointer's new bounds hold more elements than its target")
    }
    // SAFETY: the target has that many elements, at that stride.
    unsafe { pointer.lay_out(base, stride_bytes) }
}

pub fn is_associated(pointer: Descriptor, target: Option<Descriptor>) -> bool {
    let Some(target) = target else { return pointer.is_allocated() };
    let has_storage =
        target.count() != 0 && (target.ty().bytes != 0 || !target.ty().derived.is_null());
    let agrees = |axis| {
        pointer.extent(axis) == 1
            || pointer.dimension(axis).stride_bytes == target.dimension(axis).stride_bytes
    };
    target.is_allocated()
        && has_storage
        && (pointer.base(), pointer.ty().bytes) == (target.base(), target.ty().bytes)
        && pointer.has_shape_of(target)
        && (0..pointer.rank()).all(agrees)
}
