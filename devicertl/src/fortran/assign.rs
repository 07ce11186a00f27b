//! Intrinsic assignment of arrays, strings and derived types.

use core::ops::Range;

use super::derived;
use super::descriptor::{Attribute, Descriptor, Type};
use super::memory;
use super::types::{Category, TypeCode};
use crate::fault::fatal;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// If it is allocatable, it takes the source's shape and length.
    Variable,
    /// It keeps its length.
    FixedLength,
    /// It takes the source's type too.
    Polymorphic,
    /// It has no value yet.
    Fresh,
}

/// A descriptor and its elements on the heap.
pub struct Temporary(pub Descriptor);

impl Temporary {
    /// It describes the very elements of `original`.
    pub fn referring_to(original: Descriptor) -> Self {
        // SAFETY: the block has room for the copy.
        unsafe {
            let copy = Descriptor::at(memory::allocate(original.own_bytes()));
            copy.become_copy_of(original);
            Self(copy)
        }
    }

    /// It shares nothing with `original`.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn copy_of(original: Descriptor) -> Self {
        let copy = Self::referring_to(original);
        copy.0.allocate();
        copy_bits(copy.0, original);
        derived::deepen(copy.0);
        copy
    }

    /// Releases the descriptor, and with `has_elements` those too.
    #[unsafe(link_section = "devicertl.noinline")]
    pub fn release(self, has_elements: bool) {
        if has_elements {
            derived::destroy(self.0);
            // SAFETY: `copy_of` allocated them.
            unsafe { memory::release(self.0.base()) };
        }
        // SAFETY: `referring_to` allocated it, and it ends here.
        unsafe { memory::release(self.0.address()) }
    }
}

/// Element for element. Components that are allocatable stay those of `source`.
#[unsafe(link_section = "devicertl.noinline")]
pub fn copy_bits(target: Descriptor, source: Descriptor) {
    (0..target.count()).for_each(|index| target.element(index).copy_from(source.element(index)));
}

/// `target = source`. Optimized programs do that through the library too, so the plain case is open
/// to their constant types and ranks.
#[inline(always)]
pub fn assign(target: Descriptor, source: Descriptor, kind: Target) {
    let is_plain = target.ty().code != TypeCode::DERIVED
        && is_same(target.ty(), source.ty())
        && target.is_allocated()
        && (source.rank() == 0 || target.has_shape_of(source))
        && !overlap(target, source);
    if !is_plain {
        return assign_in_general(target, source, kind);
    }
    for index in 0..target.count() {
        target.element_inline(index).copy_inline(source.element_inline(index));
    }
}

#[unsafe(link_section = "devicertl.noinline")]
fn assign_in_general(target: Descriptor, source: Descriptor, kind: Target) {
    let (old, new) = (target.ty(), source.ty());
    let is_broadcast = source.rank() < target.rank();
    let is_allocatable = target.attribute() == Attribute::Allocatable;
    let has_own_length = old.code.category() == Category::Character && kind != Target::FixedLength;
    let takes_type = is_allocatable
        && (has_own_length
            || kind == Target::Polymorphic
            || kind == Target::Fresh && !target.is_allocated());
    let ty = if takes_type { new } else { old };

    let conforms = target.is_allocated() && (is_broadcast || target.has_shape_of(source));
    if !conforms && (!is_allocatable || is_broadcast)
        || !source.is_allocated() && source.count() > 0
    {
        fatal!("the two sides of an assignment differ in shape, or one is not allocated")
    }
    let has_value = kind != Target::Fresh && target.is_allocated();
    let derived = source.derived();
    if has_value {
        derived::finalize(target);
    }
    if kind != Target::Fresh && derived.is_some_and(|it| !it.has_no_defined_assignment) {
        fatal!(
            "a component's defined assignment cannot be called on a device; assign the component"
        )
    }

    // The source may be part of the target, or of one of its components.
    let is_replaced = !conforms || !is_same(ty, old);
    let has_parts = target.derived().is_some_and(|it| !it.needs_no_destruction);
    let is_staged = has_value && (has_parts || is_replaced || overlap(target, source));
    let stage = is_staged.then(|| Temporary::copy_of(source));
    let source = stage.as_ref().map_or(source, |it| it.0);
    if has_value {
        derived::destroy(target);
    }
    if is_replaced {
        // SAFETY: it is allocatable, so its base is null or from `malloc`.
        unsafe { memory::release(target.base()) };
        target.set_type(ty);
        target.take_bounds_of(source);
        target.allocate();
    }
    copy_bits(target, source);
    derived::deepen(target);
    if let Some(stage) = stage {
        stage.release(true);
    }
}

fn is_same(left: Type, right: Type) -> bool {
    (left.code, left.bytes, left.derived) == (right.code, right.bytes, right.derived)
}

fn overlap(left: Descriptor, right: Descriptor) -> bool {
    let (left, right) = (span(left), span(right));
    left.start < right.end && right.start < left.end
}

/// The addresses between the array's lowest and highest byte.
fn span(array: Descriptor) -> Range<usize> {
    let mut span = array.base().addr()..array.base().addr() + array.ty().bytes;
    for dimension in array.dimensions() {
        let reach = (dimension.extent as isize - 1).wrapping_mul(dimension.stride_bytes);
        let bound = if reach < 0 { &mut span.start } else { &mut span.end };
        *bound = bound.wrapping_add_signed(reach);
    }
    span
}
