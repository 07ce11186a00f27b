//! Assignment, allocation, pointers and the dynamic types of variables.

use super::File;
use crate::fortran::allocation::{self, forget_dynamic_type, report};
use crate::fortran::assign::{Target, assign, copy_bits};
use crate::fortran::descriptor::{Attribute, Descriptor, Type};
use crate::fortran::types::{Category, DerivedType, TypeCode};
use crate::fortran::{derived, memory, pointer};

/// The variable of `errmsg`.
type Message = Option<Descriptor>;

exports! {
    fn _FortranAAssign(target: Descriptor, source: Descriptor, _: File, _: i32) { assign(target, source, Target::Variable) }
    fn _FortranAAssignTemporary(target: Descriptor, source: Descriptor, _: File, _: i32) { assign(target, source, Target::Fresh) }
    fn _FortranAAssignPolymorphic(target: Descriptor, source: Descriptor, _: File, _: i32) { assign(target, source, Target::Polymorphic) }
    fn _FortranAAssignExplicitLengthCharacter(target: Descriptor, source: Descriptor, _: File, _: i32) {
        assign(target, source, Target::FixedLength)
    }
    /// A contiguous copy of an argument.
    fn _FortranACopyInAssign(copy: Descriptor, argument: Descriptor, _: File, _: i32) {
        // SAFETY: flang has made room for a descriptor like the argument's.
        unsafe { copy.become_copy_of(argument) };
        copy.set_attribute(Attribute::Allocatable);
        copy.allocate();
        copy_bits(copy, argument)
    }
    fn _FortranACopyOutAssign(argument: Option<Descriptor>, copy: Descriptor, _: File, _: i32) {
        argument.inspect(|&argument| copy_bits(argument, copy));
        // SAFETY: the copy is the one that was made on the way in, and ends here.
        unsafe { memory::release(copy.base()) };
        copy.disassociate()
    }
    /// For an argument of assumed rank. `bounds` is 0 to keep the lower ones, 1 for ones and 2 for zeros.
    fn _FortranACopyAndUpdateDescriptor(to: Descriptor, from: Descriptor, ty: Option<&DerivedType>, attribute: Attribute, bounds: i32) {
        // SAFETY: flang has made room for any rank, and an object starts with its parent's components.
        unsafe {
            to.become_copy_of(from);
            ty.inspect(|ty| to.set_type(Type::derived(ty)));
            to.set_base(from.base());
        }
        to.set_attribute(attribute);
        (0..to.rank()).filter(|_| bounds != 0).for_each(|axis| to.set_lower_bound(axis, (bounds == 1).into()))
    }

    fn _FortranAInitialize(array: Descriptor, _: File, _: i32) { derived::initialize(array) }
    fn _FortranAInitializeClone(clone: Descriptor, original: Descriptor, _: File, _: i32) { derived::allocate_like(clone, original) }
    fn _FortranAFinalize(array: Descriptor, _: File, _: i32) { derived::finalize(array) }
    fn _FortranADestroyWithoutFinalization(array: Descriptor) { derived::destroy(array) }
    fn _FortranADestroy(array: Descriptor) {
        derived::finalize(array);
        derived::destroy(array)
    }

    fn _FortranAClassIs(object: Descriptor, ty: &DerivedType) -> bool { object.derived().is_some_and(|it| it.extends(ty)) }
    fn _FortranASameTypeAs(left: Descriptor, right: Descriptor) -> bool {
        let (left, right) = (left.ty(), right.ty());
        left.code == right.code && left.code != TypeCode::NONE && (left.code != TypeCode::DERIVED || left.derived == right.derived)
    }
    fn _FortranAExtendsTypeOf(object: Descriptor, mold: Descriptor) -> bool {
        match (object.derived(), mold.derived()) {
            (Some(own), Some(ancestor)) => own.extends(ancestor),
            // Every type extends that of a `class(*)` with no value.
            (_, None) if !mold.is_allocated() => true,
            _ => object.ty().code == mold.ty().code && object.ty().code != TypeCode::DERIVED,
        }
    }

    fn _FortranAAllocatableAllocate(array: Descriptor, _stream: *const (), has_stat: bool, message: Message, _: File, _: i32, _copy: *const ()) -> i32 {
        report(allocation::allocate(array), has_stat, message)
    }
    fn _FortranAPointerAllocate(array: Descriptor, has_stat: bool, message: Message, _: File, _: i32, _copy: *const ()) -> i32 {
        report(allocation::allocate(array), has_stat, message)
    }
    fn _FortranAMoveAlloc(to: Descriptor, from: Descriptor, declared: Option<&DerivedType>, has_stat: bool, message: Message, _: File, _: i32) -> i32 {
        report(allocation::move_allocation(to, from, declared), has_stat, message)
    }

    fn _FortranAPointerAssociate(pointer: Descriptor, target: Descriptor) { pointer.refer_to(target) }
    fn _FortranAPointerAssociateScalar(pointer: Descriptor, target: *mut u8) {
        // SAFETY: flang passes a target of the pointer's type.
        unsafe { pointer.set_base(target) }
    }
    fn _FortranAPointerAssociateLowerBounds(pointer: Descriptor, target: Descriptor, bounds: Descriptor) {
        pointer::associate_from(pointer, target, bounds)
    }
    fn _FortranAPointerAssociateRemapping(pointer: Descriptor, target: Descriptor, bounds: Descriptor, _: File, _: i32) {
        pointer::remap(pointer, target, bounds, true)
    }
    fn _FortranAPointerAssociateRemappingMonomorphic(pointer: Descriptor, target: Descriptor, bounds: Descriptor, _: File, _: i32) {
        pointer::remap(pointer, target, bounds, false)
    }
    fn _FortranAPointerIsAssociatedWith(pointer: Descriptor, target: Option<Descriptor>) -> bool { pointer::is_associated(pointer, target) }
}

// What is the same for an allocatable and a pointer.
alike!(["AllocatableInitIntrinsicForAllocate", "PointerNullifyIntrinsic"] (array: Descriptor, category: i32, kind: i32, _rank: i32, _corank: i32) -> () {
    let category = Category::ALL[category as usize % Category::ALL.len()];
    allocation::set_type(array, Type::intrinsic(TypeCode::of(category, kind as usize), category.bytes(kind as usize)))
});
alike!(["AllocatableInitCharacterForAllocate", "PointerNullifyCharacter"] (array: Descriptor, length: i64, kind: i32, _rank: i32, _corank: i32) -> () {
    let kind = kind as usize;
    allocation::set_type(array, Type::intrinsic(TypeCode::of(Category::Character, kind), length.max(0) as usize * kind))
});
alike!(["AllocatableInitDerivedForAllocate", "PointerNullifyDerived"] (array: Descriptor, ty: &DerivedType, _rank: i32, _corank: i32) -> () {
    allocation::set_type(array, Type::derived(ty))
});
alike!(["AllocatableSetBounds", "PointerSetBounds"] (array: Descriptor, axis: i32, lower: isize, upper: isize) -> () {
    allocation::set_bounds(array, axis as usize, lower, upper)
});
alike!(["AllocatableApplyMold", "PointerApplyMold"] (array: Descriptor, mold: Descriptor, _rank: i32) -> () { allocation::apply_mold(array, mold) });
alike!(["AllocatableAllocateSource", "PointerAllocateSource"] (array: Descriptor, source: Descriptor, has_stat: bool, message: Message, _: File, _: i32) -> i32 {
    report(allocation::allocate_from(array, source), has_stat, message)
});
alike!(["AllocatableDeallocate", "PointerDeallocate"] (array: Descriptor, has_stat: bool, message: Message, _: File, _: i32) -> i32 {
    report(allocation::deallocate(array), has_stat, message)
});
alike!(["AllocatableDeallocatePolymorphic", "PointerDeallocatePolymorphic"] (
    array: Descriptor, declared: Option<&DerivedType>, has_stat: bool, message: Message, _: File, _: i32
) -> i32 {
    report(allocation::deallocate(array).map(|()| forget_dynamic_type(array, declared)), has_stat, message)
});
