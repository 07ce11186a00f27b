//! Moves, logic, shifts, and operations on fields of bits.

use super::{Operation, Type};
use crate::{arithmetic::signed, lanes::low_bits};

/// What the searches for a bit give when there is none.
const NOT_FOUND: u64 = u32::MAX as u64;

pub fn operation(stem: &str, ty: Type) -> Option<Operation> {
    let (one, two, three, word) = (&[ty], &[ty; 2], &[ty; 3], Type::U32);
    let (bits, read) = (ty.bits(), ty.reader());
    // A shift takes only as many bits of its count as it can use.
    let (count, last) = (if bits == 64 { word } else { ty }, u64::from(bits - 1));
    let leading_zeros = move |value: u64| match value << (64 - bits) {
        0 => NOT_FOUND,
        value => value.leading_zeros().into(),
    };
    Some(match stem {
        "mov" | "accvgpr_mov" => Operation::new(one, ty, |a, _, _| a),
        "cndmask" => {
            Operation::new(&[ty, ty, Type::Flag], ty, |a, b, c| a ^ (a ^ b) & c.wrapping_neg())
        }
        "not" => Operation::new(one, ty, |a, _, _| !a),
        "and" => Operation::new(two, ty, |a, b, _| a & b),
        "or" => Operation::new(two, ty, |a, b, _| a | b),
        "xor" => Operation::new(two, ty, |a, b, _| a ^ b),
        "nand" => Operation::new(two, ty, |a, b, _| !(a & b)),
        "nor" => Operation::new(two, ty, |a, b, _| !(a | b)),
        "xnor" => Operation::new(two, ty, |a, b, _| !(a ^ b)),
        "and_not0" => Operation::new(two, ty, |a, b, _| !a & b),
        "and_not1" => Operation::new(two, ty, |a, b, _| a & !b),
        "or_not0" => Operation::new(two, ty, |a, b, _| !a | b),
        "or_not1" => Operation::new(two, ty, |a, b, _| a | !b),
        "or3" => Operation::new(three, ty, |a, b, c| a | b | c),
        "xor3" => Operation::new(three, ty, |a, b, c| a ^ b ^ c),
        "and_or" => Operation::new(three, ty, |a, b, c| a & b | c),
        "xad" => Operation::new(three, ty, |a, b, c| (a ^ b) + c),
        "bfi" => Operation::new(three, ty, |a, b, c| a & b | !a & c),

        "lshl" => Operation::new(&[ty, count], ty, move |a, b, _| a << (b & last)),
        "lshr" => Operation::new(&[ty, count], ty, move |a, b, _| a >> (b & last)),
        "ashr" => Operation::new(&[ty, count], ty, move |a, b, _| (read(a) >> (b & last)) as u64),
        "lshlrev" => Operation::new(&[count, ty], ty, move |a, b, _| b << (a & last)),
        "lshrrev" => Operation::new(&[count, ty], ty, move |a, b, _| b >> (a & last)),
        "ashrrev" => {
            Operation::new(&[count, ty], ty, move |a, b, _| (read(b) >> (a & last)) as u64)
        }
        "lshl_add" => {
            let last = if bits == 64 { 7 } else { last };
            Operation::new(&[ty, word, ty], ty, move |a, b, c| (a << (b & last)).wrapping_add(c))
        }
        "add_lshl" => Operation::new(three, ty, |a, b, c| (a + b) << (c & 31)),
        "lshl_or" => Operation::new(three, ty, |a, b, c| a << (b & 31) | c),
        "alignbit" => Operation::new(three, ty, |a, b, c| (a << 32 | b) >> (c & 31)),
        "alignbyte" => Operation::new(three, ty, |a, b, c| (a << 32 | b) >> (8 * (c & 3))),
        "perm" => Operation::new(three, ty, |a, b, c| {
            (0..32).step_by(8).map(|at| pick_byte(a << 32 | b, c >> at & 0xff) << at).sum()
        }),
        "lerp" => Operation::new(&[word; 3], word, |a, b, c| {
            let mean = |at| ((a >> at & 0xff) + (b >> at & 0xff) + (c >> at & 1)) >> 1;
            (0..32).step_by(8).map(|at: u32| mean(at) << at).sum()
        }),
        "bfe" => Operation::new(three, ty, move |a, b, c| field(ty, a, b & 31, c & 31)),
        "bfm" => {
            Operation::new(&[word; 2], ty, move |a, b, _| low_bits((a & last) as u32) << (b & last))
        }

        "brev" => Operation::new(one, ty, move |a, _, _| a.reverse_bits() >> (64 - bits)),
        "bcnt" => Operation::new(two, ty, |a, b, _| u64::from(a.count_ones()) + b),
        "mbcnt_lo" | "mbcnt_hi" => {
            let first = if stem == "mbcnt_lo" { 0 } else { 32 };
            Operation::new(&[ty, ty, Type::Lane], ty, move |a, b, lane| {
                u64::from((a << first & low_bits(lane as u32)).count_ones()) + b
            })
        }
        "clz" => Operation::new(one, word, move |a, _, _| leading_zeros(a)),
        "cls" => {
            Operation::new(one, word, move |a, _, _| leading_zeros(a ^ (read(a) >> 63) as u64))
        }
        "ctz" => Operation::new(one, word, |a, _, _| match a {
            0 => NOT_FOUND,
            _ => a.trailing_zeros().into(),
        }),
        _ => return None,
    })
}

/// Some bits of a number, extended as its type is.
pub fn field(ty: Type, value: u64, first: u64, count: u64) -> u64 {
    let count = count.min(64) as u32;
    match ty.is_signed() {
        true if count > 0 => signed((ty.reader()(value) >> first) as u64, count) as u64,
        _ => value >> first & low_bits(count),
    }
}

/// A selector from 8 on stands for the sign of a byte, or for a constant.
fn pick_byte(bytes: u64, selector: u64) -> u64 {
    match selector {
        ..8 => bytes >> (8 * selector) & 0xff,
        8..12 => (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// Any function of three bits. The first operand is the highest bit of the index into the table.
pub fn by_truth_table(ty: Type, table: u8) -> Operation {
    Operation::new(&[ty; 3], ty, move |a, b, c| {
        let is = |value: u64, bit: u8| if bit == 0 { !value } else { value };
        let rows = (0..8).filter(|row| table >> row & 1 != 0);
        rows.fold(0, |all, row| all | is(a, row & 4) & is(b, row & 2) & is(c, row & 1))
    })
}
