//! What each arithmetic instruction and intrinsic does to one element, whichever executor asks.
//!
//! [`general`] defines them all, for any width up to 128 bits. [`narrow`] prefers a version
//! compiled for the operation, where one is common enough to deserve it.

mod fast;
mod float;
mod integer;
mod nvvm;
mod operator;
mod scalar;

pub use self::{
    operator::{FloatOp, FloatPredicate, IntegerOp, Operator},
    scalar::{FloatFormat, General, Scalar, signed},
};
use crate::lanes::{Function, function};

/// `from` is the type of the first operand, and `to` that of the result. There is no function if
/// they do not suit the operator.
pub fn general(operator: Operator, from: Scalar, to: Scalar) -> Option<General> {
    if from.bits().max(to.bits()) > 128 {
        return None;
    }
    let unmasked: General = match (operator, from, to) {
        (Operator::Integer(op), Scalar::Integer(bits), Scalar::Integer(_)) => {
            integer::operation(op, bits)
        }
        (Operator::Float(op), Scalar::Float(format), _) => float::operation(op, format, to)?,
        (Operator::FCmp(predicate), Scalar::Float(format), _) => float::compare(predicate, format),
        (Operator::SiToFp | Operator::UiToFp, Scalar::Integer(bits), Scalar::Float(format)) => {
            float::convert(operator == Operator::SiToFp, bits, format)
        }
        (Operator::Xchg, ..) => Box::new(|[_, b, _]| b),
        (Operator::Nvvm(nvvm), ..) => nvvm::operation(nvvm, from, to)?,
        _ => return None,
    };
    let mask = integer::all_ones(to.bits());
    Some(Box::new(move |values| unmasked(values) & mask))
}

/// The same for types that fit one register.
pub fn narrow(operator: Operator, from: Scalar, to: Scalar) -> Option<Function> {
    if from.limbs().max(to.limbs()) > 1 {
        return None;
    }
    fast::operation(operator, from, to).or_else(|| {
        let general = general(operator, from, to)?;
        Some(function(move |a, b, c| general([a, b, c].map(u128::from)) as u64))
    })
}

/// [`narrow`] for hardware that takes subnormal 32-bit floats for zero, if that changes the operation.
pub fn flushing(operator: Operator, from: Scalar, to: Scalar) -> Option<Function> {
    use FloatOp::*;
    let is_affected = match operator {
        // These only move bits, or have an integer among their operands.
        Operator::Float(FNeg | FAbs | CopySign | IsFpClass | Ldexp | PowI) => false,
        Operator::Float(_) | Operator::FCmp(_) => true,
        _ => false,
    };
    if !is_affected || ![from, to].contains(&Scalar::Float(FloatFormat::Single)) || to.limbs() > 1 {
        return None;
    }
    let general = float::flushing(general(operator, from, to)?, from, to);
    Some(function(move |a, b, c| general([a, b, c].map(u128::from)) as u64))
}

#[cfg(test)]
mod tests {
    use super::{FloatFormat::*, *};
    use crate::lanes::low_bits;

    #[test]
    fn fast_integer_operations_agree_with_the_general_ones() {
        use IntegerOp::*;
        let binary = [
            Add, Sub, Mul, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr, UMin, UMax, SMin,
            SMax, UAddSat,
        ];
        let comparisons = [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge];
        let mut random = fastrand::Rng::with_seed(1);
        for bits in [1, 7, 8, 32, 33, 64] {
            let ops = (binary.into_iter().map(|op| (op, bits)))
                .chain(comparisons.map(|op| (op, 1)))
                .chain([(Trunc, 1), (ZExt, 64), (SExt, 64)]);
            for (op, result) in ops {
                let (from, to) = (Scalar::Integer(bits), Scalar::Integer(result));
                let (fast, general) = (
                    fast::operation(op.into(), from, to).unwrap(),
                    general(op.into(), from, to).unwrap(),
                );
                for _ in 0..500 {
                    let edges = [0, 1, u64::MAX, 1 << (bits - 1), random.u64(..), random.u64(..)];
                    let [a, b] = [(); 2].map(|()| random.choice(edges).unwrap() & low_bits(bits));
                    let b = if matches!(op, Shl | LShr | AShr) { b % u64::from(bits) } else { b };
                    let overflows = op == SDiv && (a, b) == (1 << (bits - 1), low_bits(bits));
                    let expected = general([a, b, 0].map(u128::from)) as u64;
                    assert!(overflows || fast.one([a, b, 0]) == expected, "{op} i{bits} {a} {b}");
                }
            }
        }
    }

    #[test]
    fn directed_rounding_brackets_the_exact_result() {
        let nvvm = |name: &str| Operator::of_nvvm_intrinsic(name).unwrap();
        let double = |name: &str, values: [f64; 3]| {
            let function =
                narrow(nvvm(name), Scalar::Float(Double), Scalar::Float(Double)).unwrap();
            f64::from_bits(function.one(values.map(f64::to_bits)))
        };
        let tiny = 1e-300;
        assert_eq!(double("add.rp.d", [1.0, tiny, 0.0]), 1f64.next_up());
        assert_eq!(double("add.rm.d", [1.0, tiny, 0.0]), 1.0);
        assert_eq!(double("add.rz.d", [-1.0, tiny, 0.0]), (-1f64).next_up());
        assert_eq!(double("fma.rm.d", [3.0, 5.0, -tiny]), 15f64.next_down());
        assert_eq!(double("div.rp.d", [1.0, 3.0, 0.0]), (1f64 / 3.0).next_up());
        assert_eq!(double("sqrt.rz.d", [2.0, 0.0, 0.0]), 2f64.sqrt().next_down());
        let narrowed =
            narrow(nvvm("d2f.rz"), Scalar::Float(Double), Scalar::Float(Single)).unwrap();
        assert_eq!(narrowed.one([1e60f64.to_bits(), 0, 0]), u64::from(f32::MAX.to_bits()));
    }

    #[test]
    fn names_are_told_apart() {
        assert_eq!(Operator::of_intrinsic("trunc"), Some(FloatOp::Trunc.into()));
        assert_eq!(Operator::of_intrinsic("amdgcn.exp2"), Some(FloatOp::Exp2.into()));
        assert_eq!(Operator::of_intrinsic("amdgcn.exp10"), None);
        assert_eq!(Operator::of_nvvm_intrinsic("fma.rn.relu"), None);
        assert_eq!(Operator::from(IntegerOp::Slt).to_string(), "icmp slt");
    }

    #[test]
    fn a_half_is_rounded_once() {
        // Just above the midpoint of 1 and the next half, by less than a float can tell.
        let value = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
        let narrowed =
            narrow(FloatOp::FpTrunc.into(), Scalar::Float(Double), Scalar::Float(Half)).unwrap();
        assert_eq!(narrowed.one([value.to_bits(), 0, 0]), 0x3c01);
    }
}
