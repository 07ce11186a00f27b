//! Integer operations of any width up to 128 bits. Where LLVM's result is poison or undefined, as
//! for a division by zero, they yield some value: a GPU does not trap there.

use super::{
    operator::IntegerOp::{self, *},
    scalar::General,
};

pub fn all_ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

pub fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// The operands, read both ways, and their width.
#[derive(Clone, Copy)]
struct Operands {
    a: u128,
    b: u128,
    c: u128,
    x: i128,
    y: i128,
    bits: u32,
}

impl Operands {
    fn fits(self, value: Option<u128>) -> bool {
        value.is_some_and(|value| value <= all_ones(self.bits))
    }

    fn fits_signed(self, value: Option<i128>) -> bool {
        value.is_some_and(|value| value == signed(value as u128, self.bits))
    }

    fn saturate(self, value: i128) -> u128 {
        let largest = (all_ones(self.bits) >> 1) as i128;
        value.clamp(!largest, largest) as u128
    }

    /// The high half of `a` and `b` side by side, shifted left.
    fn funnel(self, count: u32) -> u128 {
        self.a.unbounded_shl(count) | self.b.unbounded_shr(self.bits - count)
    }

    fn rotation(self) -> u32 {
        (self.c % u128::from(self.bits)) as u32
    }
}

pub fn operation(op: IntegerOp, bits: u32) -> General {
    let each: fn(Operands) -> u128 = match op {
        Trunc | ZExt | PtrToInt | IntToPtr => |o| o.a,
        SExt => |o| o.x as u128,
        Add => |o| o.a.wrapping_add(o.b),
        Sub => |o| o.a.wrapping_sub(o.b),
        Mul => |o| o.a.wrapping_mul(o.b),
        UDiv => |o| o.a.checked_div(o.b).unwrap_or(0),
        URem => |o| o.a.checked_rem(o.b).unwrap_or(0),
        SDiv => |o| o.x.checked_div(o.y).unwrap_or(0) as u128,
        SRem => |o| o.x.checked_rem(o.y).unwrap_or(0) as u128,
        And | PtrMask => |o| o.a & o.b,
        Nand => |o| !(o.a & o.b),
        Or => |o| o.a | o.b,
        Xor => |o| o.a ^ o.b,
        Shl => |o| o.a.wrapping_shl(o.b as u32),
        LShr => |o| o.a.wrapping_shr(o.b as u32),
        AShr => |o| o.x.wrapping_shr(o.b as u32) as u128,
        FShl => |o| o.funnel(o.rotation()),
        FShr => |o| o.funnel(o.bits - o.rotation()),

        Eq => |o| (o.a == o.b).into(),
        Ne => |o| (o.a != o.b).into(),
        Ugt => |o| (o.a > o.b).into(),
        Uge => |o| (o.a >= o.b).into(),
        Ult | USubOverflows => |o| (o.a < o.b).into(),
        Ule => |o| (o.a <= o.b).into(),
        Sgt => |o| (o.x > o.y).into(),
        Sge => |o| (o.x >= o.y).into(),
        Slt => |o| (o.x < o.y).into(),
        Sle => |o| (o.x <= o.y).into(),
        UCmp => |o| o.a.cmp(&o.b) as i128 as u128,
        SCmp => |o| o.x.cmp(&o.y) as i128 as u128,
        UMax => |o| o.a.max(o.b),
        UMin => |o| o.a.min(o.b),
        SMax => |o| o.x.max(o.y) as u128,
        SMin => |o| o.x.min(o.y) as u128,

        Abs => |o| o.x.unsigned_abs(),
        CtPop => |o| o.a.count_ones().into(),
        Ctlz => |o| (o.a.leading_zeros() - (128 - o.bits)).into(),
        Cttz => |o| o.a.trailing_zeros().min(o.bits).into(),
        BSwap => |o| o.a.swap_bytes() >> (128 - o.bits),
        BitReverse => |o| o.a.reverse_bits() >> (128 - o.bits),

        UAddSat => |o| o.a.saturating_add(o.b).min(all_ones(o.bits)),
        USubSat => |o| o.a.saturating_sub(o.b),
        SAddSat => |o| o.saturate(o.x.saturating_add(o.y)),
        SSubSat => |o| o.saturate(o.x.saturating_sub(o.y)),
        UAddOverflows => |o| (!o.fits(o.a.checked_add(o.b))).into(),
        UMulOverflows => |o| (!o.fits(o.a.checked_mul(o.b))).into(),
        SAddOverflows => |o| (!o.fits_signed(o.x.checked_add(o.y))).into(),
        SSubOverflows => |o| (!o.fits_signed(o.x.checked_sub(o.y))).into(),
        SMulOverflows => |o| (!o.fits_signed(o.x.checked_mul(o.y))).into(),
        UIncWrap => |o| if o.a >= o.b { 0 } else { o.a + 1 },
        UDecWrap => |o| if o.a == 0 || o.a > o.b { o.b } else { o.a - 1 },
        USubCond => |o| o.a.checked_sub(o.b).unwrap_or(o.a),

        // For types of at most 64 bits.
        UMulHi => |o| o.a.wrapping_mul(o.b) >> o.bits,
        SMulHi => |o| (o.x.wrapping_mul(o.y) >> o.bits) as u128,
        UMul24 => |o| (o.a & 0xff_ffff) * (o.b & 0xff_ffff),
        SMul24 => |o| (signed(o.a, 24) * signed(o.b, 24)) as u128,
        USad => |o| o.a.abs_diff(o.b) + o.c,
        SSad => |o| o.x.abs_diff(o.y) + o.c,
        UBfe => |o| o.a >> (o.b % 32) & ((1 << (o.c % 32)) - 1),
    };
    Box::new(move |[a, b, c]| {
        each(Operands { a, b, c, x: signed(a, bits), y: signed(b, bits), bits })
    })
}
