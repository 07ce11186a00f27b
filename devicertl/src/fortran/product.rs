//! `dot_product` and `matmul`, for any two numeric types or two logical ones.

use super::descriptor::Descriptor;
use super::element::Number;
use crate::fault::fatal;

/// Of logicals it is the number of places at which both are true.
#[unsafe(link_section = "devicertl.noinline")]
pub fn dot(left: Descriptor, right: Descriptor) -> Number {
    if left.count() != right.count() {
        fatal!("the vectors of dot_product differ in size")
    }
    let term =
        |index| left.element(index).number().conjugate().times(right.element(index).number());
    (0..left.count()).map(term).fold(Number::Integer(0), Number::plus)
}

/// `matmul(left, right)`, or `matmul(transpose(left), right)`. Either may be a vector.
#[unsafe(link_section = "devicertl.noinline")]
pub fn matrix(result: Descriptor, left: Descriptor, right: Descriptor, is_transposed: bool) {
    // A vector on the left is a row, which is the transpose of a column.
    let is_transposed = is_transposed || left.rank() == 1;
    let (rows, terms) = (left.extent(is_transposed.into()), left.extent((!is_transposed).into()));
    let columns = right.extent(1);
    if terms != right.extent(0) {
        fatal!("the shapes of matmul's arguments do not agree")
    }
    result.allocate_with(|axis| if axis == 0 && left.rank() == 2 { rows } else { columns });
    let (row_step, term_step) = if is_transposed { (terms, 1) } else { (1, rows) };
    for column in 0..columns {
        for row in 0..rows {
            let term = |index| {
                let factor = left.element(row * row_step + index * term_step).number();
                factor.times(right.element(column * terms + index).number())
            };
            result
                .element(column * rows + row)
                .set((0..terms).map(term).fold(Number::Integer(0), Number::plus));
        }
    }
}
