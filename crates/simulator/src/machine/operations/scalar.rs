//! What only the scalar unit does, and which of its instructions set the condition code.

use super::{Operation, Type, bits::field, types::split, vector};
use crate::lanes::low_bits;

/// Those whose condition code says that the result is not zero.
const TESTS_RESULT: &[&str] = &[
    "and", "or", "xor", "nand", "nor", "xnor", "not", "and_not0", "and_not1", "or_not0", "or_not1",
    "lshl", "lshr", "ashr", "bfe", "abs", "absdiff", "bcnt0", "bcnt1", "wqm", "quadmask",
];

pub fn scalar(name: &str) -> Option<Operation> {
    let (stem, result, ty) = split(name)?;
    let operation = own(stem, result, ty).or_else(|| vector(name))?;
    if !TESTS_RESULT.contains(&stem) {
        return Some(operation);
    }
    let (value, mask) = (operation.value.clone(), low_bits(operation.output.bits()));
    Some(operation.with_flag(move |a, b, c| value.one([a, b, c]) & mask != 0))
}

fn own(stem: &str, result: Type, ty: Type) -> Option<Operation> {
    if ty.is_float() {
        return None;
    }
    let (two, word, read, last) = (&[ty; 2], Type::U32, ty.reader(), u64::from(ty.bits() - 1));
    let overflowing = |value: fn(i64, i64) -> i64| {
        Operation::new(two, ty, move |a, b, _| value(read(a), read(b)) as u64)
            .with_flag(move |a, b, _| i32::try_from(value(read(a), read(b))).is_err())
    };
    let quads = |value: u64| (0..16).filter(move |quad| value >> (4 * quad) & 0xf != 0);
    Some(match stem {
        "add_co" if ty.is_signed() => overflowing(|a, b| a + b),
        "sub_co" if ty.is_signed() => overflowing(|a, b| a - b),
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => {
            let shift = stem.as_bytes()[4] - b'0';
            Operation::new(two, ty, move |a, b, _| (a << shift) + b)
                .with_flag(move |a, b, _| ((a << shift) + b) >> 32 != 0)
        }
        "min" => {
            super::integer::operation(stem, ty, ty)?.with_flag(move |a, b, _| read(a) < read(b))
        }
        "max" => {
            super::integer::operation(stem, ty, ty)?.with_flag(move |a, b, _| read(a) > read(b))
        }
        "abs" => Operation::new(&[ty], ty, move |a, _, _| read(a).unsigned_abs()),
        "absdiff" => {
            Operation::new(two, ty, |a, b, _| (a.wrapping_sub(b) as i32).unsigned_abs().into())
        }
        "cselect" => {
            Operation::new(&[ty, ty, Type::Flag], ty, |a, b, c| if c != 0 { a } else { b })
        }
        "sext" => Operation::new(&[word], result, move |a, _, _| read(a) as u64),

        "bfe" => {
            Operation::new(&[ty, word], ty, move |a, b, _| field(ty, a, b & last, b >> 16 & 0x7f))
        }
        "bcnt0" => Operation::new(&[ty], word, move |a, _, _| (ty.bits() - a.count_ones()).into()),
        "bcnt1" => Operation::new(&[ty], word, |a, _, _| a.count_ones().into()),
        "bitset0" => Operation::new(&[word, ty], ty, move |a, b, _| b & !(1 << (a & last))),
        "bitset1" => Operation::new(&[word, ty], ty, move |a, b, _| b | 1 << (a & last)),
        "bitcmp0" => Operation::new(&[ty, word], Type::Flag, move |a, b, _| !a >> (b & last) & 1),
        "bitcmp1" => Operation::new(&[ty, word], Type::Flag, move |a, b, _| a >> (b & last) & 1),
        "bitreplicate" => Operation::new(&[ty], result, |a, _, _| {
            (0..32).map(|bit| ((a >> bit & 1) * 3) << (2 * bit)).sum()
        }),
        "wqm" => Operation::new(&[ty], ty, move |a, _, _| quads(a).map(|it| 0xf << (4 * it)).sum()),
        "quadmask" => Operation::new(&[ty], ty, move |a, _, _| quads(a).map(|it| 1 << it).sum()),
        "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => {
            let [low, high] = [5, 6].map(|at| if stem.as_bytes()[at] == b'h' { 16 } else { 0 });
            Operation::new(&[word; 2], word, move |a, b, _| a >> low & 0xffff | b >> high << 16)
        }
        _ => return None,
    })
}
