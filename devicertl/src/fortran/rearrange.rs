//! The intrinsics that make a new array of the elements, or the characters, of others.

use super::derived;
use super::descriptor::{Descriptor, Type};
use super::element::Element;
use super::reduce::{Line, axis_of, subscript};
use crate::fault::fatal;

/// Allocates `result` with the type of `source`. An element that `pick` has nothing for is zero or blank.
#[inline(always)]
fn gather(
    result: Descriptor,
    source: Descriptor,
    extent: impl Fn(usize) -> usize,
    mut pick: impl FnMut(usize) -> Option<Element>,
) {
    result.set_type(source.ty());
    result.allocate_with(extent);
    for index in 0..result.count() {
        match pick(index) {
            Some(element) => result.element(index).copy_from(element),
            None => result.element(index).clear(),
        }
    }
    derived::deepen(result);
}

fn integer(array: Descriptor, index: usize) -> i64 {
    array.element(index).number().integer()
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn transpose(result: Descriptor, matrix: Descriptor) {
    let (rows, columns) = (matrix.extent(0), matrix.extent(1).max(1));
    let pick = |index| Some(matrix.element(index % columns * rows + index / columns));
    gather(result, matrix, |axis| matrix.extent(1 - axis), pick)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn spread(result: Descriptor, source: Descriptor, dim: i32, copies: i64) {
    let (axis, copies) = (axis_of(dim, source.rank() + 1), copies.max(0) as usize);
    let inner = source.count_before(axis).max(1);
    let extent = |it| if it == axis { copies } else { source.extent(it - usize::from(it > axis)) };
    let pick = |index| Some(source.element(index % inner + index / inner / copies.max(1) * inner));
    gather(result, source, extent, pick)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn reshape(
    result: Descriptor,
    source: Descriptor,
    shape: Descriptor,
    pad: Option<Descriptor>,
    order: Option<Descriptor>,
) {
    let extent = |axis| match integer(shape, axis) {
        extent @ 0.. => extent as usize,
        _ => fatal!("reshape has a negative extent"),
    };
    let pick = |index| {
        let from = order.map_or(index, |order| {
            let axes = (0..result.rank())
                .rev()
                .map(|it| axis_of(integer(order, it) as i32, result.rank()));
            axes.fold(0, |from, axis| from * result.extent(axis) + subscript(result, index, axis))
        });
        Some(match (from.checked_sub(source.count()), pad) {
            (None, _) => source.element(from),
            (Some(beyond), Some(pad)) => pad.element(beyond),
            (Some(_), None) => fatal!("reshape has too few elements, and no `pad`"),
        })
    };
    gather(result, source, extent, pick)
}

#[derive(Clone, Copy)]
pub enum Distance {
    Same(i64),
    /// A scalar, or one for each line.
    Each(Descriptor),
}

#[derive(Clone, Copy)]
pub enum Ends {
    Circular,
    /// What comes in at the end: a scalar, or one for each line.
    Open(Option<Descriptor>),
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn shift(result: Descriptor, source: Descriptor, distance: Distance, ends: Ends, dim: i32) {
    let axis = axis_of(dim, source.rank());
    let (inner, length) = (source.count_before(axis).max(1), source.extent(axis).max(1));
    let pick = |index| {
        let number = index % inner + index / inner / length * inner;
        let distance = match distance {
            Distance::Same(distance) => distance,
            Distance::Each(distances) => integer(distances, number),
        };
        let place = subscript(source, index, axis) as i64;
        let place = match (ends, place.saturating_add(distance)) {
            (Ends::Circular, _) => (place + distance.rem_euclid(length as i64)) % length as i64,
            (_, place) if (0..length as i64).contains(&place) => place,
            (Ends::Open(boundary), _) => return boundary.map(|it| it.element(number)),
        };
        Some(source.element(Line::whole(source, None).along(axis, number).index(place as usize)))
    };
    gather(result, source, |axis| source.extent(axis), pick)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn pack(result: Descriptor, source: Descriptor, mask: Descriptor, vector: Option<Descriptor>) {
    let mut chosen =
        (0..Line::whole(source, Some(mask)).length).filter(|&it| mask.element(it).is_true());
    let count = chosen.clone().count();
    if vector.is_some_and(|it| it.count() < count) {
        fatal!("the `vector` of pack is too short")
    }
    let pick =
        |index| chosen.next().map(|it| source.element(it)).or_else(|| Some(vector?.element(index)));
    gather(result, source, |_| vector.map_or(count, Descriptor::count), pick)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn unpack(result: Descriptor, vector: Descriptor, mask: Descriptor, field: Descriptor) {
    let mut unused = 0..vector.count();
    let pick = |index| match mask.element(index).is_true().then(|| unused.next()) {
        Some(Some(next)) => Some(vector.element(next)),
        Some(None) => fatal!("the `vector` of unpack is too short"),
        None => Some(field.element(index)),
    };
    gather(result, vector, |axis| mask.extent(axis), pick)
}

/// What the source has no bytes for is zero.
#[unsafe(link_section = "devicertl.noinline")]
pub fn transfer(result: Descriptor, source: Descriptor, mold: Descriptor, size: Option<i64>) {
    let (each, wanted) = (source.ty().bytes, mold.ty().bytes);
    let enough = (source.count() * each).div_ceil(wanted.max(1));
    result.set_type(mold.ty());
    result.allocate_with(|_| size.map_or(enough, |size| size.max(0) as usize));
    let bytes = result.count() * wanted;
    // SAFETY: the result is contiguous and fresh, and no piece passes the end of either side.
    unsafe {
        result.base().write_bytes(0, bytes);
        for index in (0..source.count()).take_while(|index| index * each < bytes) {
            let piece = each.min(bytes - index * each);
            result.base().add(index * each).copy_from(source.element(index).address(), piece);
        }
    }
}

/// Allocates `result` as strings of `length`, each made of the characters of the one in `source`.
#[inline(always)]
fn respell(
    result: Descriptor,
    source: Descriptor,
    length: usize,
    first: impl Fn(Element) -> usize,
    period: usize,
) {
    let code = source.ty().code;
    result.set_type(Type::intrinsic(code, length.saturating_mul(code.character_kind())));
    result.allocate_with(|axis| source.extent(axis));
    for index in 0..result.count() {
        let old = source.element(index);
        let first = first(old);
        result
            .element(index)
            .set_text(|it| old.text().at((it % period.max(1)).wrapping_add(first)));
    }
}

fn length_of(strings: Descriptor) -> usize {
    strings.ty().bytes / strings.ty().code.character_kind()
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn trim(result: Descriptor, string: Descriptor) {
    respell(result, string, string.element(0).text().trimmed_length(), |_| 0, usize::MAX)
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn repeat(result: Descriptor, string: Descriptor, copies: i64) {
    let Ok(copies) = usize::try_from(copies) else { fatal!("repeat has a negative count") };
    respell(result, string, length_of(string).saturating_mul(copies), |_| 0, length_of(string))
}

#[unsafe(link_section = "devicertl.noinline")]
pub fn adjust_left(result: Descriptor, strings: Descriptor) {
    respell(result, strings, length_of(strings), |it| it.text().leading_blanks(), usize::MAX)
}

/// An index before the start wraps round to one past the end, where a text has blanks.
#[unsafe(link_section = "devicertl.noinline")]
pub fn adjust_right(result: Descriptor, strings: Descriptor) {
    let length = length_of(strings);
    respell(
        result,
        strings,
        length,
        |it| it.text().trimmed_length().wrapping_sub(length),
        usize::MAX,
    )
}
