//! Instructions that work on the two halves of their operands, or on a mix of widths.

use super::{
    Decoder,
    operands::{compute, copy, half},
    syntax::{Operand, Term},
};
use crate::{
    arithmetic::FloatOp,
    machine::{
        operations::{self, Type},
        step::{Compute, Rest, Source},
    },
};

impl Decoder<'_> {
    /// A modifier with a bit for each source.
    fn bits_of(&mut self, key: &str, default: bool) -> [bool; 3] {
        let list = self.assembly.take_list(key).unwrap_or_default();
        [0, 1, 2].map(|at| list.get(at).map_or(default, |&bit| bit == 1))
    }

    /// One part for the low half of the result, and one for the high half.
    pub fn packed(&mut self, name: &str, operands: &[Operand]) -> Option<Vec<Compute>> {
        let (to, from) = operands.split_first()?;
        let picks = [self.bits_of("op_sel", false), self.bits_of("op_sel_hi", true)];
        if name == "mov_b32" {
            let part = |at: usize| {
                let to = to.part(at as u16, 1)?.destination(Type::U32)?;
                Some(copy(element(*from.get(at)?, Type::U32, picks[0][at])?, to))
            };
            return Some(vec![part(0)?, part(1)?]);
        }
        let signs = [self.bits_of("neg_lo", false), self.bits_of("neg_hi", false)];
        let operation = operations::vector(name).filter(|it| it.inputs.len() == from.len())?;
        let ty = operation.output;
        let part = |at: usize| {
            let source = |(index, &operand): (usize, &Operand)| {
                let is_negated = signs[at][index];
                let operand = (ty.is_float() || !is_negated).then_some(operand)?;
                element(Operand { is_negated, ..operand }, ty, picks[at][index])
            };
            let to = match ty.bits() {
                16 => to.field(half(at == 1), Rest::Kept)?,
                _ => to.part(at as u16, 1)?.destination(ty)?,
            };
            Some(compute(
                &operation,
                from.iter().enumerate().map(source).collect::<Option<_>>()?,
                to,
            ))
        };
        let (mut low, high) = (part(0)?, part(1)?);
        self.modify_result(&mut low, &operation)?;
        let high = Compute { value: low.value.clone(), changes: low.changes.clone(), ..high };
        Some(vec![low, high])
    }

    /// A fused multiply-add of floats, any of which may be a half.
    pub fn mixed(&mut self, variant: &str) -> Option<Compute> {
        let [to, from @ ..] = self.operands::<4>()?;
        let (is_high, is_half) = (self.bits_of("op_sel", false), self.bits_of("op_sel_hi", false));
        let source = |at: usize| {
            if !is_half[at] {
                return from[at].source(Type::F32, None);
            }
            let mut source = from[at].source(Type::F16, Some(half(is_high[at])))?;
            source.changes.push(Type::F16.apply(FloatOp::FpExt, Type::F32)?);
            Some(source)
        };
        let to = match variant {
            "_f32" => to.destination(Type::F32)?,
            "lo_f16" | "hi_f16" => to.field(half(variant == "hi_f16"), Rest::Kept)?,
            _ => return None,
        };
        let operation = operations::vector("fma_f32")?;
        let mut part = compute(&operation, (0..3).map(source).collect::<Option<_>>()?, to);
        self.modify_result(&mut part, &operation)?;
        if variant != "_f32" {
            part.changes.push(Type::F32.apply(FloatOp::FpTrunc, Type::F16)?);
        }
        Some(part)
    }
}

/// The low or the high element of an operand that holds two.
fn element(operand: Operand, ty: Type, is_high: bool) -> Option<Source> {
    match operand.term {
        _ if ty.bits() == 16 => operand.source(ty, Some(half(is_high))),
        Term::Scalar { .. } | Term::Vector { .. } => {
            operand.part(is_high.into(), 1)?.source(ty, None)
        }
        // Only a constant's low word is defined.
        term if is_high && term != Term::Integer(0) => None,
        _ => operand.source(ty, None),
    }
}
