//! What each arithmetic instruction and intrinsic does to one element, by name.
//!
//! [`general`] defines them all, for any width up to 128 bits. [`narrow`] prefers a version
//! compiled for the operation, where one is common enough to deserve it.

mod fast;
mod float;
mod integer;
mod nvvm;

use crate::plain::FloatFormat;

use crate::lanes::{Function, function};

/// The type of one element. A pointer is an integer here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Integer(u32),
    Float(FloatFormat),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits,
            Self::Float(FloatFormat::Half | FloatFormat::BFloat) => 16,
            Self::Float(FloatFormat::Single) => 32,
            Self::Float(FloatFormat::Double) => 64,
        }
    }

    /// How many registers it takes.
    pub fn limbs(self) -> usize {
        self.bits().div_ceil(64) as usize
    }
}

pub type General = Box<dyn Fn([u128; 3]) -> u128>;

/// `from` is the type of the first operand, and `to` that of the result.
pub fn general(name: &str, from: Scalar, to: Scalar) -> Option<General> {
    if from.bits().max(to.bits()) > 128 {
        return None;
    }
    let unmasked = match (name.strip_prefix("nvvm."), from, to) {
        (Some(name), ..) => nvvm::operation(name, from, to)?,
        (_, Scalar::Float(format), _) => float::operation(name, format, to)?,
        (_, Scalar::Integer(bits), Scalar::Float(format)) => float::convert(name, bits, format)?,
        (_, Scalar::Integer(bits), _) => integer::operation(name, bits)?,
    };
    let mask = integer::all_ones(to.bits());
    Some(Box::new(move |values| unmasked(values) & mask))
}

/// The same for types that fit one register.
pub fn narrow(name: &str, from: Scalar, to: Scalar) -> Option<Function> {
    if from.limbs().max(to.limbs()) > 1 {
        return None;
    }
    fast::operation(name, from, to).or_else(|| {
        let general = general(name, from, to)?;
        Some(function(move |a, b, c| general([a, b, c].map(u128::from)) as u64))
    })
}

/// Reads the low bits of a register as a signed number.
#[inline]
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

#[cfg(test)]
mod tests {
    use super::{FloatFormat::*, *};
    use crate::lanes::low_bits;

    #[test]
    fn fast_integer_operations_agree_with_the_general_ones() {
        let binary = "add sub mul udiv urem sdiv srem and or xor shl lshr ashr umin umax smin smax";
        let predicates = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
        let mut random = fastrand::Rng::with_seed(1);
        for bits in [1, 7, 8, 32, 33, 64] {
            let names = (binary.split(' ').map(|name| (name.to_owned(), bits)))
                .chain(predicates.map(|predicate| (format!("icmp {predicate}"), 1)))
                .chain([("trunc".into(), 1), ("zext".into(), 64), ("sext".into(), 64)]);
            for (name, result) in names {
                let (from, to) = (Scalar::Integer(bits), Scalar::Integer(result));
                let (fast, general) =
                    (fast::operation(&name, from, to).unwrap(), general(&name, from, to).unwrap());
                for _ in 0..500 {
                    let edges = [0, 1, u64::MAX, 1 << (bits - 1), random.u64(..), random.u64(..)];
                    let [a, b] = [(); 2].map(|()| random.choice(edges).unwrap() & low_bits(bits));
                    let b = if name.contains("sh") { b % u64::from(bits) } else { b };
                    let overflows = name == "sdiv" && (a, b) == (1 << (bits - 1), low_bits(bits));
                    let expected = general([a, b, 0].map(u128::from)) as u64;
                    assert!(overflows || fast.one([a, b, 0]) == expected, "{name} i{bits} {a} {b}");
                }
            }
        }
    }

    #[test]
    fn directed_rounding_brackets_the_exact_result() {
        let double = |name: &str, values: [f64; 3]| {
            let function = narrow(name, Scalar::Float(Double), Scalar::Float(Double)).unwrap();
            f64::from_bits(function.one(values.map(f64::to_bits)))
        };
        let tiny = 1e-300;
        assert_eq!(double("nvvm.add.rp.d", [1.0, tiny, 0.0]), 1f64.next_up());
        assert_eq!(double("nvvm.add.rm.d", [1.0, tiny, 0.0]), 1.0);
        assert_eq!(double("nvvm.add.rz.d", [-1.0, tiny, 0.0]), (-1f64).next_up());
        assert_eq!(double("nvvm.fma.rm.d", [3.0, 5.0, -tiny]), 15f64.next_down());
        assert_eq!(double("nvvm.div.rp.d", [1.0, 3.0, 0.0]), (1f64 / 3.0).next_up());
        assert_eq!(double("nvvm.sqrt.rz.d", [2.0, 0.0, 0.0]), 2f64.sqrt().next_down());
        let narrowed = narrow("nvvm.d2f.rz", Scalar::Float(Double), Scalar::Float(Single)).unwrap();
        assert_eq!(narrowed.one([1e60f64.to_bits(), 0, 0]), u64::from(f32::MAX.to_bits()));
    }

    #[test]
    fn a_half_is_rounded_once() {
        // Just above the midpoint of 1 and the next half, by less than a float can tell.
        let value = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        let narrowed = narrow("fptrunc", Scalar::Float(Double), Scalar::Float(Half)).unwrap();
        assert_eq!(narrowed.one([value.to_bits(), 0, 0]), 0x3c01);
    }
}
