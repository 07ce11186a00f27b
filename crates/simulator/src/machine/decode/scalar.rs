//! The scalar unit's arithmetic.

use super::{
    Decoder,
    operands::{compute, copy},
    syntax::{Operand, Term},
};
use crate::{
    lanes::{function, low_bits},
    machine::{
        operations::{self, Type},
        step::{Compute, Destination, EXEC, Location, Op, Source},
    },
};

impl Decoder<'_> {
    pub fn scalar(&mut self, name: &str) -> Option<Op> {
        let mut operands = self.assembly.operands.clone();
        let (stem, ty) = name.rsplit_once('_')?;
        if let Some((logic, which @ ("saveexec" | "wrexec"))) = stem.rsplit_once('_') {
            return self.change_exec(&format!("{logic}_{ty}"), which == "saveexec");
        }
        // These have a constant of 16 bits.
        let mut stem = stem.to_owned();
        if ["movk", "cmovk", "addk", "mulk", "cmpk"].iter().any(|it| stem.starts_with(it)) {
            let constant = operands.get_mut(1)?;
            let read = if ty == "u32" { Type::U16 } else { Type::Signed(16) }.reader();
            constant.term = Term::Integer(read(constant.number()? as u64));
            stem = stem.replacen('k', "", 1);
            if stem.starts_with("add") || stem == "mul" {
                operands.push(operands[0]);
            }
        }
        // These also read their destination, or index with `m0`.
        let (stem, indexed) = match &*stem {
            "cmov" => ("cselect", None),
            "fmac" => ("fma", None),
            "movrels" => ("mov", Some(1)),
            "movreld" => ("mov", Some(Compute::RESULT)),
            same => (same, None),
        };
        if ["cmov", "fmac", "bitset"].iter().any(|it| name.starts_with(it)) {
            operands.push(*operands.first()?);
        }
        let part = scalar_part(&format!("{stem}_{ty}"), &operands)?;
        Some(match indexed {
            Some(operands) => Op::Indexed { part: Box::new(part), operands, is_scalar: true },
            None => Op::Scalar(vec![part]),
        })
    }

    /// Combines an operand with `exec`, and keeps either the old mask or the new one.
    fn change_exec(&self, logic: &str, keeps_old: bool) -> Option<Op> {
        let [to, from] = self.operands()?;
        let Term::Scalar { count, .. } = to.term else { return None };
        let exec = Operand { term: Term::Scalar { first: EXEC, count }, ..to };
        let kept = match keeps_old {
            true => copy(exec.whole()?, to.destination(Type::Unsigned(32 * u32::from(count)))?),
            false => scalar_part(logic, &[to, from, exec])?,
        };
        Some(Op::Scalar(vec![kept, scalar_part(logic, &[exec, from, exec])?]))
    }
}

pub fn scalar_part(name: &str, operands: &[Operand]) -> Option<Compute> {
    let operation = operations::scalar(name)?;
    let mut operands = operands.iter();
    let to = match operation.output {
        Type::Flag => Destination::Scc,
        ty => operands.next()?.destination(ty)?,
    };
    let source = |&ty: &Type| match ty {
        Type::Flag => Some(Source::at(Location::Scc, false)),
        _ => operands.next()?.source(ty, None),
    };
    let sources: Vec<_> = operation.inputs.iter().map(source).collect::<Option<_>>()?;
    let has_vector = sources.iter().any(|it| matches!(it.location, Location::Vector(_)));
    let mut part = compute(&operation, sources, to);
    part.flag = operation.flag.map(|flag| (flag, Destination::Scc));
    if operation.output.bits() == 16 {
        part.changes.push(function(|a, _, _| a & low_bits(16)));
    }
    (operands.next().is_none() && !has_vector).then_some(part)
}
