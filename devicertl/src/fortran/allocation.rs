//! `allocate`, `deallocate` and `move_alloc`.

use super::assign::copy_bits;
use super::derived;
use super::descriptor::{Attribute, Descriptor, Type};
use super::memory;
use super::types::{DerivedType, TypeCode};
use crate::{fault::fatal, heap};

/// With the numbers that the host's library gives `stat`.
#[derive(Clone, Copy)]
pub enum Failure {
    NotAllocated = 11,
    AlreadyAllocated = 12,
    OutOfMemory = 19,
    MovedOntoItself = 109,
    NotFromAllocate = 110,
}

/// The value for `stat`. Without that specifier, a failure traps.
#[unsafe(link_section = "devicertl.noinline")]
pub fn report(outcome: Result<(), Failure>, has_stat: bool, message: Option<Descriptor>) -> i32 {
    let Err(failure) = outcome else { return 0 };
    macro_rules! texts {
        ($($failure:ident: $text:literal,)*) => {
            match failure { $(Failure::$failure => if has_stat { $text.as_bytes() } else { fatal!($text) },)* }
        };
    }
    let text = texts! {
        NotAllocated: "the variable is not allocated",
        AlreadyAllocated: "the variable is already allocated",
        OutOfMemory: "the heap is full; raise `runtime.heap-bytes`",
        MovedOntoItself: "move_alloc has one variable on both sides",
        NotFromAllocate: "the pointer's target is not the whole of an allocation",
    };
    if let Some(message) = message.filter(|it| it.is_allocated()) {
        message.element(0).set_text(|index| text.get(index).copied().unwrap_or(b' ').into());
    }
    failure as i32
}

/// Whether a statement may give it a type and bounds. It is too late for an allocated variable.
fn is_open(array: Descriptor) -> bool {
    array.attribute() == Attribute::Pointer || !array.is_allocated()
}

pub fn set_type(array: Descriptor, ty: Type) {
    if is_open(array) {
        array.set_type(ty);
    }
}

pub fn set_bounds(array: Descriptor, axis: usize, lower: isize, upper: isize) {
    if is_open(array) {
        array.set_bounds(axis, lower, (upper - lower + 1).max(0) as usize);
    }
}

pub fn apply_mold(array: Descriptor, mold: Descriptor) {
    if is_open(array) {
        array.set_type(mold.ty());
        array.take_bounds_of(mold);
    }
}

/// A pointer's elements are followed by the complement of their address, as on the host. That tells
/// the whole of an allocation from any other target.
fn seal(array: Descriptor) -> Option<*mut usize> {
    let bytes = (array.count() * array.ty().bytes).next_multiple_of(size_of::<usize>());
    (array.attribute() == Attribute::Pointer).then(|| array.base().wrapping_add(bytes).cast())
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn allocate(array: Descriptor) -> Result<(), Failure> {
    if !is_open(array) {
        return Err(Failure::AlreadyAllocated);
    } else if !array.try_allocate(seal(array).map_or(0, |_| 2 * size_of::<usize>())) {
        return Err(Failure::OutOfMemory);
    }
    // SAFETY: the spare bytes reach past the next aligned word.
    seal(array).inspect(|&seal| unsafe { seal.write(!array.base().addr()) });
    derived::initialize(array);
    Ok(())
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn allocate_from(array: Descriptor, source: Descriptor) -> Result<(), Failure> {
    allocate(array)?;
    if source.rank() != 0 && !array.has_shape_of(source) {
        fatal!("the source of an `allocate` statement has another shape")
    }
    copy_bits(array, source);
    derived::deepen(array);
    Ok(())
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn deallocate(array: Descriptor) -> Result<(), Failure> {
    let base = array.base();
    let is_sealed = |seal: *mut usize| {
        // SAFETY: a valid program's pointer has a seal. In another, the word after its target is read.
        base.addr().is_multiple_of(heap::ALIGNMENT) && unsafe { *seal } == !base.addr()
    };
    if base.is_null() {
        return Err(Failure::NotAllocated);
    } else if !seal(array).is_none_or(is_sealed) {
        return Err(Failure::NotFromAllocate);
    }
    derived::finalize(array);
    derived::destroy(array);
    array.disassociate();
    // SAFETY: `allocate` or flang's own `malloc` made the block.
    unsafe { memory::release(base) };
    Ok(())
}

/// Gives a polymorphic variable its declared type again. `class(*)` has none.
pub fn forget_dynamic_type(array: Descriptor, declared: Option<&DerivedType>) {
    array.set_type(declared.map_or(Type::intrinsic(TypeCode::NONE, 0), Type::derived));
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn move_allocation(
    to: Descriptor,
    from: Descriptor,
    declared: Option<&DerivedType>,
) -> Result<(), Failure> {
    if from.is_allocated() && from.base() == to.base() {
        return Err(Failure::MovedOntoItself);
    } else if to.is_allocated() {
        deallocate(to)?;
    }
    if from.is_allocated() {
        to.refer_to(from);
        from.disassociate();
        declared.inspect(|declared| from.set_type(Type::derived(declared)));
    }
    Ok(())
}
