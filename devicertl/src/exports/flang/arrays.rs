//! Making arrays of others, and asking about their shapes.

use super::File;
use crate::fault::fatal;
use crate::fortran::assign::copy_bits;
use crate::fortran::constructor::Constructor;
use crate::fortran::descriptor::{Descriptor, Dimension};
use crate::fortran::element::{Element, Number};
use crate::fortran::rearrange::{self, Distance, Ends};
use crate::fortran::reduce::axis_of;
use crate::fortran::stack::Stack;
use crate::fortran::types::{Category, TypeCode};

exports! {
    fn _FortranATranspose(result: Descriptor, matrix: Descriptor, _: File, _: i32) { rearrange::transpose(result, matrix) }
    fn _FortranASpread(result: Descriptor, source: Descriptor, dim: i32, copies: i64, _: File, _: i32) {
        rearrange::spread(result, source, dim, copies)
    }
    fn _FortranAReshape(
        result: Descriptor, source: Descriptor, shape: Descriptor, pad: Option<Descriptor>, order: Option<Descriptor>, _: File, _: i32,
    ) {
        rearrange::reshape(result, source, shape, pad, order)
    }
    fn _FortranACshift(result: Descriptor, source: Descriptor, shift: Descriptor, dim: i32, _: File, _: i32) {
        rearrange::shift(result, source, Distance::Each(shift), Ends::Circular, dim)
    }
    fn _FortranACshiftVector(result: Descriptor, source: Descriptor, shift: i64, _: File, _: i32) {
        rearrange::shift(result, source, Distance::Same(shift), Ends::Circular, 1)
    }
    fn _FortranAEoshift(result: Descriptor, source: Descriptor, shift: Descriptor, boundary: Option<Descriptor>, dim: i32, _: File, _: i32) {
        rearrange::shift(result, source, Distance::Each(shift), Ends::Open(boundary), dim)
    }
    fn _FortranAEoshiftVector(result: Descriptor, source: Descriptor, shift: i64, boundary: Option<Descriptor>, _: File, _: i32) {
        rearrange::shift(result, source, Distance::Same(shift), Ends::Open(boundary), 1)
    }
    fn _FortranAPack(result: Descriptor, source: Descriptor, mask: Descriptor, vector: Option<Descriptor>, _: File, _: i32) {
        rearrange::pack(result, source, mask, vector)
    }
    fn _FortranAUnpack(result: Descriptor, vector: Descriptor, mask: Descriptor, field: Descriptor, _: File, _: i32) {
        rearrange::unpack(result, vector, mask, field)
    }
    fn _FortranATransfer(result: Descriptor, source: Descriptor, mold: Descriptor, _: File, _: i32) {
        rearrange::transfer(result, source, mold, None)
    }
    fn _FortranATransferSize(result: Descriptor, source: Descriptor, mold: Descriptor, _: File, _: i32, size: i64) {
        rearrange::transfer(result, source, mold, Some(size))
    }
    fn _FortranAShallowCopy(result: Descriptor, source: Descriptor, _: File, _: i32) {
        result.set_type(source.ty());
        if source.is_allocated() {
            result.allocate_with(|axis| source.extent(axis));
            copy_bits(result, source)
        }
    }
    fn _FortranAShallowCopyDirect(result: Descriptor, source: Descriptor, _: File, _: i32) { copy_bits(result, source) }

    fn _FortranAInitArrayConstructorVector(room: *mut Constructor, array: Descriptor, takes_length: bool, _: File, _: i32) {
        // SAFETY: flang's room is larger than a constructor.
        unsafe { room.write(Constructor::new(array, takes_length)) }
    }
    fn _FortranAPushArrayConstructorValue(constructor: &mut Constructor, values: Descriptor) { constructor.push(values) }
    fn _FortranAPushArrayConstructorSimpleScalar(constructor: &mut Constructor, value: *mut u8) {
        // SAFETY: flang has converted the value to the array's type.
        unsafe { constructor.push_scalar(value) }
    }

    fn _FortranACreateValueStack(_: File, _: i32) -> *mut Stack { Stack::create(true) }
    fn _FortranACreateDescriptorStack(_: File, _: i32) -> *mut Stack { Stack::create(false) }
}

alike!(["PushValue", "PushDescriptor"] (stack: &mut Stack, value: Descriptor) -> () { stack.push(value) });
alike!(["ValueAt", "DescriptorAt"] (stack: &Stack, index: usize, result: Descriptor) -> () {
    // SAFETY: flang has made room for a descriptor like the one that it pushed.
    unsafe { result.become_copy_of(stack.get(index)) }
});
alike!(["DestroyValueStack", "DestroyDescriptorStack"] (stack: *mut Stack) -> () {
    // SAFETY: flang destroys each stack that it created, once.
    unsafe { Stack::destroy(stack) }
});

/// The last extent of an assumed-size array.
const UNKNOWN: usize = usize::MAX;

fn lower_bound(dimension: Dimension) -> i64 {
    if dimension.extent == 0 { 1 } else { dimension.lower_bound as i64 }
}

/// # Safety
/// `result` has an integer of `kind` bytes for each of the array's dimensions.
#[inline(always)]
unsafe fn for_each_dimension(
    result: *mut u8,
    array: Descriptor,
    kind: i32,
    value: impl Fn(Dimension) -> i64,
) {
    let bytes = kind as usize;
    if bytes > size_of::<i64>() {
        fatal!("Fortran's library on a device has no integers of kind 16")
    }
    for (axis, &dimension) in array.dimensions().iter().enumerate() {
        // SAFETY: the caller's promise.
        let element = unsafe {
            Element::new(result.add(axis * bytes), TypeCode::of(Category::Integer, bytes), bytes)
        };
        element.set(Number::Integer(value(dimension)));
    }
}

exports! {
    fn _FortranASize(array: Descriptor, _: File, _: i32) -> i64 {
        array.dimensions().iter().fold(1, |size: i64, it| size.wrapping_mul(it.extent as i64))
    }
    fn _FortranASizeDim(array: Descriptor, dim: i32, _: File, _: i32) -> i64 { array.extent(axis_of(dim, array.rank())) as i64 }
    fn _FortranALboundDim(array: Descriptor, dim: i32, _: File, _: i32) -> i64 { lower_bound(array.dimension(axis_of(dim, array.rank()))) }
    fn _FortranALbound(result: *mut u8, array: Descriptor, kind: i32, _: File, _: i32) {
        // SAFETY: flang has made room for the result.
        unsafe { for_each_dimension(result, array, kind, lower_bound) }
    }
    fn _FortranAUbound(result: *mut u8, array: Descriptor, kind: i32, _: File, _: i32) {
        // SAFETY: flang has made room for the result.
        unsafe { for_each_dimension(result, array, kind, |it| lower_bound(it) + it.extent as i64 - 1) }
    }
    fn _FortranAShape(result: *mut u8, array: Descriptor, kind: i32, _: File, _: i32) {
        // SAFETY: flang has made room for the result.
        unsafe { for_each_dimension(result, array, kind, |it| it.extent as i64) }
    }
    fn _FortranAIsContiguous(array: Descriptor) -> bool { array.is_contiguous(array.rank()) }
    fn _FortranAIsContiguousUpTo(array: Descriptor, rank: i32) -> bool { array.is_contiguous(rank as usize) }
    fn _FortranAIsAssumedSize(array: Descriptor) -> bool { array.dimensions().last().is_some_and(|it| it.extent == UNKNOWN) }
}
