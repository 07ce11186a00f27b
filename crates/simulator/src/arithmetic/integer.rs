//! Integer operations of any width up to 128 bits. Where LLVM's result is poison or undefined, as
//! for a division by zero, they yield some value: a GPU does not trap there.

use super::General;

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

pub fn operation(name: &str, bits: u32) -> Option<General> {
    let each: fn(Operands) -> u128 = match name {
        "trunc" | "zext" | "ptrtoint" | "inttoptr" => |o| o.a,
        "sext" => |o| o.x as u128,
        "xchg" => |o| o.b,
        "add" => |o| o.a.wrapping_add(o.b),
        "sub" => |o| o.a.wrapping_sub(o.b),
        "mul" => |o| o.a.wrapping_mul(o.b),
        "udiv" => |o| o.a.checked_div(o.b).unwrap_or(0),
        "urem" => |o| o.a.checked_rem(o.b).unwrap_or(0),
        "sdiv" => |o| o.x.checked_div(o.y).unwrap_or(0) as u128,
        "srem" => |o| o.x.checked_rem(o.y).unwrap_or(0) as u128,
        "and" | "ptrmask" => |o| o.a & o.b,
        "nand" => |o| !(o.a & o.b),
        "or" => |o| o.a | o.b,
        "xor" => |o| o.a ^ o.b,
        "shl" => |o| o.a.wrapping_shl(o.b as u32),
        "lshr" => |o| o.a.wrapping_shr(o.b as u32),
        "ashr" => |o| o.x.wrapping_shr(o.b as u32) as u128,
        "fshl" => |o| o.funnel(o.rotation()),
        "fshr" => |o| o.funnel(o.bits - o.rotation()),

        "icmp eq" => |o| (o.a == o.b).into(),
        "icmp ne" => |o| (o.a != o.b).into(),
        "icmp ugt" => |o| (o.a > o.b).into(),
        "icmp uge" => |o| (o.a >= o.b).into(),
        "icmp ult" | "usub.overflows" => |o| (o.a < o.b).into(),
        "icmp ule" => |o| (o.a <= o.b).into(),
        "icmp sgt" => |o| (o.x > o.y).into(),
        "icmp sge" => |o| (o.x >= o.y).into(),
        "icmp slt" => |o| (o.x < o.y).into(),
        "icmp sle" => |o| (o.x <= o.y).into(),
        "ucmp" => |o| o.a.cmp(&o.b) as i128 as u128,
        "scmp" => |o| o.x.cmp(&o.y) as i128 as u128,
        "umax" => |o| o.a.max(o.b),
        "umin" => |o| o.a.min(o.b),
        "smax" => |o| o.x.max(o.y) as u128,
        "smin" => |o| o.x.min(o.y) as u128,

        "abs" => |o| o.x.unsigned_abs(),
        "ctpop" => |o| o.a.count_ones().into(),
        "ctlz" => |o| (o.a.leading_zeros() - (128 - o.bits)).into(),
        "cttz" => |o| o.a.trailing_zeros().min(o.bits).into(),
        "bswap" => |o| o.a.swap_bytes() >> (128 - o.bits),
        "bitreverse" => |o| o.a.reverse_bits() >> (128 - o.bits),

        "uadd.sat" => |o| o.a.saturating_add(o.b).min(all_ones(o.bits)),
        "usub.sat" => |o| o.a.saturating_sub(o.b),
        "sadd.sat" => |o| o.saturate(o.x.saturating_add(o.y)),
        "ssub.sat" => |o| o.saturate(o.x.saturating_sub(o.y)),
        "uadd.overflows" => |o| (!o.fits(o.a.checked_add(o.b))).into(),
        "umul.overflows" => |o| (!o.fits(o.a.checked_mul(o.b))).into(),
        "sadd.overflows" => |o| (!o.fits_signed(o.x.checked_add(o.y))).into(),
        "ssub.overflows" => |o| (!o.fits_signed(o.x.checked_sub(o.y))).into(),
        "smul.overflows" => |o| (!o.fits_signed(o.x.checked_mul(o.y))).into(),
        "uinc_wrap" => |o| if o.a >= o.b { 0 } else { o.a + 1 },
        "udec_wrap" => |o| if o.a == 0 || o.a > o.b { o.b } else { o.a - 1 },
        "usub_cond" => |o| o.a.checked_sub(o.b).unwrap_or(o.a),

        // For types of at most 64 bits.
        "mulhi.unsigned" => |o| o.a.wrapping_mul(o.b) >> o.bits,
        "mulhi.signed" => |o| (o.x.wrapping_mul(o.y) >> o.bits) as u128,
        "mul24.unsigned" | "amdgcn.mul.u24" => |o| (o.a & 0xff_ffff) * (o.b & 0xff_ffff),
        "mul24.signed" | "amdgcn.mul.i24" => |o| (signed(o.a, 24) * signed(o.b, 24)) as u128,
        "sad.unsigned" => |o| o.a.abs_diff(o.b) + o.c,
        "sad.signed" => |o| o.x.abs_diff(o.y) + o.c,
        "amdgcn.ubfe" => |o| o.a >> (o.b % 32) & ((1 << (o.c % 32)) - 1),
        _ => return None,
    };
    Some(Box::new(move |[a, b, c]| {
        each(Operands { a, b, c, x: signed(a, bits), y: signed(b, bits), bits })
    }))
}
