//! Operands as the sources and the destinations of a step.

use super::syntax::{Operand, Term};
use crate::{
    arithmetic::signed,
    lanes::{function, low_bits},
    machine::{
        operations::{Operation, Type},
        step::{Compute, Destination, Location, Register, Rest, Source},
    },
};

/// Some bits of a register: the first, and how many.
pub type Field = (u32, u32);

pub fn half(is_high: bool) -> Field {
    (if is_high { 16 } else { 0 }, 16)
}

impl Operand {
    /// All of a register or a pair.
    pub fn whole(self) -> Option<Source> {
        let is_pair =
            matches!(self.term, Term::Scalar { count: 2, .. } | Term::Vector { count: 2, .. });
        self.source(if is_pair { Type::U64 } else { Type::U32 }, None)
    }

    /// Its value, or a field of it, with its modifiers.
    pub fn source(self, ty: Type, field: Option<Field>) -> Option<Source> {
        let (bits, is_wide) = (ty.bits(), ty.bits() == 64);
        let fits = |count| count == 1 + u16::from(is_wide);
        let (location, field) = match self.term {
            Term::Scalar { first, .. } if ty == Type::Flag => {
                return Some(Source::at(Location::LaneBit(first), false));
            }
            Term::Scalar { first, count } if fits(count) => (Location::Scalar(first), field),
            Term::Vector { first, count } if fits(count) => (Location::Vector(first), field),
            Term::Half { register, is_high } if !is_wide => {
                (Location::Vector(register), Some(half(is_high)))
            }
            Term::Scc => (Location::Scc, field),
            _ => (Location::Constant(self.constant(ty)?), field),
        };
        let mut source = Source::at(location, is_wide);
        if let Some((shift, count)) = field.or((bits < 32).then_some((0, bits))) {
            let (own, whole) = (low_bits(count), low_bits(bits));
            source.changes.push(match self.is_sign_extended {
                true => function(move |a, _, _| signed(a >> shift, count) as u64 & whole),
                false => function(move |a, _, _| a >> shift & own & whole),
            });
        }
        if self.is_absolute || self.is_negated {
            let [cleared, flipped] =
                [self.is_absolute, self.is_negated].map(|it| u64::from(it) * ty.sign_bit());
            source.changes.push(function(move |a, _, _| a & !cleared ^ flipped));
        }
        Some(source)
    }

    fn constant(self, ty: Type) -> Option<u64> {
        let is_wide = ty.bits() == 64;
        Some(match self.term {
            Term::Nothing => 0,
            _ if ty == Type::Flag => return None,
            Term::Integer(value) => value as u64 & low_bits(ty.bits().max(32)),
            Term::Real(value) if ty.is_float() => ty.real(value)?,
            Term::Real(value) => if is_wide { Type::F64 } else { Type::F32 }.real(value)?,
            // A double's literal is its high half.
            Term::Literal(bits) if ty == Type::F64 && bits >> 32 == 0 => bits << 32,
            // The guides disagree on how this one is extended, and LLVM avoids it.
            Term::Literal(bits) if is_wide && ty.is_signed() && bits >> 31 != 0 => return None,
            Term::Literal(bits) => bits & low_bits(ty.bits().max(32)),
            _ => return None,
        })
    }

    /// All of a register or a pair, for a value of this type.
    pub fn destination(self, ty: Type) -> Option<Destination> {
        let is_wide = ty.bits() == 64;
        let fits = |count| count == 1 + u16::from(is_wide);
        Some(match self.term {
            Term::Nothing => Destination::Discard,
            Term::Scalar { first, .. } if ty == Type::Flag => Destination::Mask(first),
            Term::Scalar { first, count } if fits(count) => {
                Destination::Scalar { register: first, is_wide }
            }
            Term::Vector { first, count } if fits(count) => {
                Destination::Vector { register: first, is_wide }
            }
            _ => return None,
        })
    }

    pub fn field(self, (shift, bits): Field, rest: Rest) -> Option<Destination> {
        Some(Destination::Field { register: self.vector()?, shift, bits, rest })
    }

    /// The number of a single vector register.
    pub fn vector(self) -> Option<Register> {
        match self.term {
            Term::Vector { first: register, count: 1 } | Term::Half { register, .. } => {
                Some(register)
            }
            _ => None,
        }
    }

    /// Some of the registers of a run of them.
    pub fn part(self, at: Register, count: Register) -> Option<Self> {
        let term = match self.term {
            Term::Scalar { first, count: all } if at + count <= all => {
                Term::Scalar { first: first + at, count }
            }
            Term::Vector { first, count: all } if at + count <= all => {
                Term::Vector { first: first + at, count }
            }
            _ => return None,
        };
        Some(Self { term, ..self })
    }
}

/// An operation's value of some sources, with no flag and no modifier of its result.
pub fn compute(operation: &Operation, sources: Vec<Source>, to: Destination) -> Compute {
    let Operation { inputs, output, .. } = operation;
    let operands = inputs.iter().zip([1, 2, 4]).chain([(output, Compute::RESULT)]);
    Compute {
        sources,
        value: operation.value.clone(),
        value_under_vcc: operation.value_under_vcc.clone(),
        changes: Vec::new(),
        to,
        flag: None,
        flush: operation.flush,
        singles: operands.filter(|(ty, _)| **ty == Type::F32).map(|(_, bit)| bit).sum(),
        is_float: output.is_float(),
        float_operations: operation.float_operations,
        dpp: None,
    }
}

pub fn copy(from: Source, to: Destination) -> Compute {
    compute(&Operation::of(&[Type::U64], Type::U64, function(|a, _, _| a)), vec![from], to)
}
