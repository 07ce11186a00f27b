//! Reductions, the `*loc` intrinsics and the products of vectors and matrices.
//!
//! Where the result is a scalar, `dim` is absent or names the array's only dimension.

use core::cmp::Ordering::{self, Greater, Less};

use super::File;
use crate::fortran::descriptor::Descriptor;
use crate::fortran::element::Number;
use crate::fortran::product;
use crate::fortran::reduce::{Line, along, subscripts};

type Mask = Option<Descriptor>;

/// `$convert` makes the result's type of a [`Number`].
macro_rules! to_scalar {
    ($type_name:expr, $result:ty, $convert:expr; $($name:literal $method:ident),*) => {$(
        alike!([concat!($name, $type_name)] (array: Descriptor, _: File, _: i32, _dim: i32, mask: Mask) -> $result {
            $convert(Line::whole(array, mask).$method())
        });
    )*};
}

macro_rules! ordered_types {
    ($($category:literal $kind:literal: $result:ty = $accessor:ident),*) => {$(
        to_scalar!(concat!($category, $kind), $result, |it: Number| it.$accessor() as $result;
            "Sum" sum, "Product" product, "Maxval" largest, "Minval" smallest);
        alike!([concat!("DotProduct", $category, $kind)] (left: Descriptor, right: Descriptor, _: File, _: i32) -> $result {
            product::dot(left, right).$accessor() as $result
        });
        locations!(concat!($category, $kind));
    )*};
}

macro_rules! locations {
    ($type_name:expr) => {
        alike!([concat!("Maxloc", $type_name)] (result: Descriptor, array: Descriptor, _kind: i32, _: File, _: i32, mask: Mask, back: bool) -> () {
            subscripts(result, array, Line::whole(array, mask).locate(Greater, back))
        });
        alike!([concat!("Minloc", $type_name)] (result: Descriptor, array: Descriptor, _kind: i32, _: File, _: i32, mask: Mask, back: bool) -> () {
            subscripts(result, array, Line::whole(array, mask).locate(Less, back))
        });
    };
}

ordered_types!(
    "Integer" 1: i8 = integer, "Integer" 2: i16 = integer, "Integer" 4: i32 = integer,
    "Integer" 8: i64 = integer, "Real" 4: f32 = real, "Real" 8: f64 = real
);
locations!("Character");

macro_rules! bitwise {
    ($($kind:literal: $result:ty),*) => {$(
        to_scalar!($kind, $result, |it: Number| it.integer() as $result; "IAll" and, "IAny" or, "IParity" xor);
    )*};
}
bitwise!(1: i8, 2: i16, 4: i32, 8: i64);

macro_rules! complex {
    ($($kind:literal: $part:ty),*) => {$(
        alike!([concat!("CppSumComplex", $kind)] (result: &mut [$part; 2], array: Descriptor, _: File, _: i32, _dim: i32, mask: Mask) -> () {
            *result = Line::whole(array, mask).sum().complex().map(|part| part as $part)
        });
        alike!([concat!("CppProductComplex", $kind)] (result: &mut [$part; 2], array: Descriptor, _: File, _: i32, _dim: i32, mask: Mask) -> () {
            *result = Line::whole(array, mask).product().complex().map(|part| part as $part)
        });
        alike!([concat!("CppDotProductComplex", $kind)] (result: &mut [$part; 2], left: Descriptor, right: Descriptor, _: File, _: i32) -> () {
            *result = product::dot(left, right).complex().map(|part| part as $part)
        });
    )*};
}
complex!(4: f32, 8: f64);

#[unsafe(link_section = "devicertl.noinline")]
fn fold_along(result: Descriptor, array: Descriptor, mask: Mask, dim: i32, fold: Fold) {
    along(result, Line::whole(array, mask), dim, |line, element| {
        element.set(match fold {
            Fold::Sum => line.sum(),
            Fold::Product => line.product(),
            Fold::And => line.and(),
            Fold::Or => line.or(),
            Fold::Xor => line.xor(),
            Fold::Norm => line.norm(),
        })
    })
}

#[derive(Clone, Copy)]
enum Fold {
    Sum,
    Product,
    And,
    Or,
    Xor,
    Norm,
}

macro_rules! along_a_dimension {
    ($($name:literal $fold:ident),*; $($unmasked:literal $unmasked_fold:ident),*) => {
        $(alike!([$name] (result: Descriptor, array: Descriptor, dim: i32, _: File, _: i32, mask: Mask) -> () {
            fold_along(result, array, mask, dim, Fold::$fold)
        });)*
        $(alike!([$unmasked] (result: Descriptor, array: Descriptor, dim: i32, _: File, _: i32) -> () {
            fold_along(result, array, None, dim, Fold::$unmasked_fold)
        });)*
    };
}
along_a_dimension!(
    "SumDim" Sum, "ProductDim" Product, "IAllDim" And, "IAnyDim" Or, "IParityDim" Xor;
    "AllDim" And, "AnyDim" Or, "ParityDim" Xor, "Norm2Dim" Norm
);

/// Without `dim`, the result is a scalar.
#[unsafe(link_section = "devicertl.noinline")]
fn extremes(result: Descriptor, array: Descriptor, mask: Mask, dim: Option<i32>, better: Ordering) {
    let whole = Line::whole(array, mask);
    result.set_type(array.ty());
    match dim {
        Some(dim) => along(result, whole, dim, |line, element| line.store_extreme(better, element)),
        None => {
            result.allocate();
            whole.store_extreme(better, result.element(0))
        }
    }
}

#[inline(always)]
fn places_along(
    result: Descriptor,
    array: Descriptor,
    mask: Mask,
    dim: i32,
    place: impl Fn(Line) -> usize,
) {
    along(result, Line::whole(array, mask), dim, |line, element| {
        element.set(Number::Integer(place(line) as i64))
    })
}

exports! {
    fn _FortranAAll(mask: Descriptor, _: File, _: i32, _dim: i32) -> bool { Line::whole(mask, None).and().integer() != 0 }
    fn _FortranAAny(mask: Descriptor, _: File, _: i32, _dim: i32) -> bool { Line::whole(mask, None).or().integer() != 0 }
    fn _FortranAParity(mask: Descriptor, _: File, _: i32, _dim: i32) -> bool { Line::whole(mask, None).xor().integer() != 0 }
    fn _FortranACount(mask: Descriptor, _: File, _: i32, _dim: i32) -> i64 { Line::whole(mask, None).sum().integer() }
    fn _FortranACountDim(result: Descriptor, mask: Descriptor, dim: i32, _kind: i32, _: File, _: i32) {
        fold_along(result, mask, None, dim, Fold::Sum)
    }
    fn _FortranANorm2_4(array: Descriptor, _: File, _: i32, _dim: i32) -> f32 { Line::whole(array, None).norm().real() as f32 }
    fn _FortranANorm2_8(array: Descriptor, _: File, _: i32, _dim: i32) -> f64 { Line::whole(array, None).norm().real() }
    fn _FortranADotProductLogical(left: Descriptor, right: Descriptor, _: File, _: i32) -> bool {
        product::dot(left, right).integer() != 0
    }

    fn _FortranAMaxvalCharacter(result: Descriptor, array: Descriptor, _: File, _: i32, mask: Mask) {
        extremes(result, array, mask, None, Greater)
    }
    fn _FortranAMinvalCharacter(result: Descriptor, array: Descriptor, _: File, _: i32, mask: Mask) {
        extremes(result, array, mask, None, Less)
    }
    fn _FortranAMaxvalDim(result: Descriptor, array: Descriptor, dim: i32, _: File, _: i32, mask: Mask) {
        extremes(result, array, mask, Some(dim), Greater)
    }
    fn _FortranAMinvalDim(result: Descriptor, array: Descriptor, dim: i32, _: File, _: i32, mask: Mask) {
        extremes(result, array, mask, Some(dim), Less)
    }
    fn _FortranAMaxlocDim(result: Descriptor, array: Descriptor, _kind: i32, dim: i32, _: File, _: i32, mask: Mask, back: bool) {
        places_along(result, array, mask, dim, |line| line.locate(Greater, back))
    }
    fn _FortranAMinlocDim(result: Descriptor, array: Descriptor, _kind: i32, dim: i32, _: File, _: i32, mask: Mask, back: bool) {
        places_along(result, array, mask, dim, |line| line.locate(Less, back))
    }
    fn _FortranAFindloc(result: Descriptor, array: Descriptor, value: Descriptor, _kind: i32, _: File, _: i32, mask: Mask, back: bool) {
        subscripts(result, array, Line::whole(array, mask).find(value, back))
    }
    fn _FortranAFindlocDim(
        result: Descriptor, array: Descriptor, value: Descriptor, _kind: i32, dim: i32, _: File, _: i32, mask: Mask, back: bool,
    ) {
        places_along(result, array, mask, dim, |line| line.find(value, back))
    }
}

/// `matmul` for each pair of these types.
macro_rules! matrix_products {
    ($($left:literal)*) => { matrix_products!(@rows [$($left)*] $($left)*); };
    (@rows $all:tt $($left:literal)*) => { $(matrix_products!(@row $left $all);)* };
    (@row $left:literal [$($right:literal)*]) => {
        alike!([$(concat!("Matmul", $left, $right)),*] (result: Descriptor, left: Descriptor, right: Descriptor, _: File, _: i32) -> () {
            product::matrix(result, left, right, false)
        });
        alike!([$(concat!("MatmulTranspose", $left, $right)),*] (result: Descriptor, left: Descriptor, right: Descriptor, _: File, _: i32) -> () {
            product::matrix(result, left, right, true)
        });
    };
}
matrix_products!("Integer1" "Integer2" "Integer4" "Integer8" "Real4" "Real8" "Complex4" "Complex8");
matrix_products!("Logical1" "Logical2" "Logical4" "Logical8");
