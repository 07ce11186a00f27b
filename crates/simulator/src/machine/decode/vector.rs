//! The vector unit's arithmetic, with the modifiers of its operands and its result.

use super::{
    Decoder,
    operands::{Field, compute, copy, half},
    scalar::scalar_part,
    syntax::{Operand, Term},
};
use crate::{
    arithmetic::FloatOp,
    lanes::function,
    machine::{
        operations::{self, Operation, Type},
        step::{Compute, Destination, EXEC, Location, Op, Rest, Source, VCC},
    },
};

/// Stems whose destination is also their last operand, and what they do with it.
#[rustfmt::skip]
const ACCUMULATING: [(&str, &str); 6] = [
    ("fmac_", "fma_"), ("pk_fmac_", "pk_fma_"), ("mac_", "mad_"),
    ("dot2c_", "dot2_"), ("dot4c_", "dot4_"), ("dot8c_", "dot8_"),
];

impl Decoder<'_> {
    pub fn vector(&mut self, name: &str) -> Option<Op> {
        let (mut name, mut operands) = (name.to_owned(), self.assembly.operands.clone());
        if let Some((stem, plain)) = ACCUMULATING.iter().find(|(stem, _)| name.starts_with(stem)) {
            name = name.replacen(stem, plain, 1);
            operands.push(*operands.first()?);
        }
        if name.ends_with("16") {
            name = name.replace("_legacy", "");
        }
        if let Some(name) = name.strip_prefix("pk_") {
            return self.packed(name, &operands).map(Op::Vector);
        } else if let Some(variant) = name.strip_prefix("fma_mix") {
            return Some(Op::Vector(vec![self.mixed(variant)?]));
        } else if let Some(name) = name.strip_prefix("s_") {
            let mut part = scalar_part(name, &operands)?;
            self.modify_result(&mut part, &operations::vector(name)?)?;
            return Some(Op::Scalar(vec![part]));
        } else if let Some(test) = name.strip_prefix("cmpx_") {
            return self.compare_into_exec(test, operands);
        }
        let indexed = match &*name {
            "nop" => return Some(Op::Nothing),
            "swap_b32" | "swap_b16" => return self.swap(),
            "movrels_b32" => 1,
            "movreld_b32" => Compute::RESULT,
            "movrelsd_b32" => 1 | Compute::RESULT,
            _ => {
                // As half of a pair, it does not name its mask.
                if name == "cndmask_b32" && operands.len() == 3 {
                    let term = Term::Scalar { first: VCC, count: 1 };
                    operands.push(Operand { term, ..operands[0] });
                }
                let operation = self.operation(&name)?;
                return Some(Op::Vector(vec![self.vector_part(&operation, &operands)?]));
            }
        };
        let part = Box::new(self.vector_part(&operations::vector("mov_b32")?, &operands)?);
        Some(Op::Indexed { part, operands: indexed, is_scalar: false })
    }

    /// Some operations depend on a modifier.
    fn operation(&mut self, name: &str) -> Option<Operation> {
        if let Some(ty) = name.strip_prefix("bitop3_") {
            let table = self.assembly.take_number("bitop3").unwrap_or(0);
            Some(operations::by_truth_table(Type::parse(ty)?, table as u8))
        } else if let "dot4_i32_iu8" | "dot8_i32_iu4" = name {
            let bits = if name.ends_with('8') { 8 } else { 4 };
            let signs = self.assembly.take_list("neg_lo").unwrap_or_default();
            let [left, right] = [0, 1].map(|at| match signs.get(at) {
                Some(1) => Type::Signed(bits),
                _ => Type::Unsigned(bits),
            });
            Some(operations::dot(left, right, Type::Signed(32)))
        } else {
            operations::vector(name)
        }
    }

    fn compare_into_exec(&mut self, test: &str, mut operands: Vec<Operand>) -> Option<Op> {
        // RDNA writes no other mask.
        if operands.len() == 2 {
            operands.insert(0, Operand { term: Term::Nothing, ..operands[0] });
        }
        let mut part = self.vector_part(&operations::vector(&format!("cmp_{test}"))?, &operands)?;
        part.flag = Some((part.value.clone(), Destination::Mask(EXEC)));
        Some(Op::Vector(vec![part]))
    }

    fn swap(&self) -> Option<Op> {
        let [first, second] = self.operands()?;
        let part = |from: Operand, to: Operand| {
            let to = match to.term {
                Term::Half { is_high, .. } => to.field(half(is_high), Rest::Kept)?,
                _ if self.assembly.name.ends_with("16") => return None,
                _ => to.destination(Type::U32)?,
            };
            Some(copy(from.whole()?, to))
        };
        Some(Op::Vector(vec![part(first, second)?, part(second, first)?]))
    }

    fn vector_part(&mut self, operation: &Operation, operands: &[Operand]) -> Option<Compute> {
        let mut operands = operands.iter().copied();
        let to = operands.next()?;
        let flag = match &operation.flag {
            Some(flag) => Some((flag.clone(), operands.next()?.destination(Type::Flag)?)),
            None => None,
        };
        // `op_sel` picks the high halves of the sources, and with its last entry that of the result.
        let mut high = self.assembly.take_list("op_sel").unwrap_or_default();
        let counted = operation.inputs.iter().filter(|ty| **ty != Type::Flag).count();
        let writes_high = high.len() > counted && high.pop() == Some(1);
        let mut sources = Vec::new();
        for (index, &ty) in operation.inputs.iter().enumerate() {
            if ty == Type::Lane {
                sources.push(Source::at(Location::Lane, false));
                continue;
            }
            let operand = operands.next()?;
            let field = match self.assembly.take(&format!("src{index}_sel")) {
                Some(name) => Some(field_named(name)?),
                None if high.get(index) != Some(&1) => None,
                None if ty.bits() == 16 || matches!(operand.term, Term::Half { .. }) => {
                    Some(half(true))
                }
                None => return None,
            };
            sources.push(operand.source(ty, field)?);
        }
        let to = self.result(to, operation, writes_high)?;
        let mut part = Compute { flag, dpp: self.dpp()?, ..compute(operation, sources, to) };
        self.modify_result(&mut part, operation)?;
        operands.next().is_none().then_some(part)
    }

    fn result(&mut self, to: Operand, operation: &Operation, is_high: bool) -> Option<Destination> {
        let ty = operation.output;
        if let Some(name) = self.assembly.take("dst_sel") {
            let (shift, bits) = field_named(name)?;
            let rest = match self.assembly.take("dst_unused")? {
                "UNUSED_PRESERVE" if bits < 32 => Rest::Kept,
                "UNUSED_PRESERVE" | "UNUSED_PAD" => Rest::Cleared,
                "UNUSED_SEXT" if bits <= ty.bits() => Rest::SignExtended,
                _ => return None,
            };
            return to.field((shift, bits.min(ty.bits())), rest);
        } else if ty.bits() != 16 {
            return to.destination(ty).filter(|_| !is_high);
        }
        // On CDNA, the instructions that have no `op_sel` are the older ones.
        let has_op_sel = operation.inputs.len() == 3 && !self.assembly.name.contains("legacy")
            || matches!(&*self.assembly.name, "v_add_i16" | "v_sub_i16");
        let clears = self.context.generation.clears_high_half && !has_op_sel;
        let is_high = is_high || matches!(to.term, Term::Half { is_high: true, .. });
        to.field(half(is_high), if clears { Rest::Cleared } else { Rest::Kept })
    }

    /// Applies the output modifier and `clamp`.
    pub fn modify_result(&mut self, part: &mut Compute, operation: &Operation) -> Option<()> {
        let ty = operation.output;
        let factor = self.assembly.take_number("mul").map(|it| it as f64);
        if let Some(factor) = factor.or(self.assembly.take_number("div").map(|it| 1.0 / it as f64))
        {
            let (multiply, factor) = (ty.apply(FloatOp::FMul, ty)?, ty.real(factor)?);
            part.changes.push(function(move |a, _, _| multiply.one([a, factor, 0])));
        }
        match self.assembly.take_flag("clamp") {
            true if ty.is_float() => part.changes.push(ty.apply(FloatOp::Saturate, ty)?),
            true => part.value = operation.saturated.clone()?,
            false => {}
        }
        Some(())
    }
}

/// A field as SDWA names it.
fn field_named(name: &str) -> Option<Field> {
    let (unit, index) = name.split_once('_').unwrap_or((name, "0"));
    let (_, bits) =
        [("BYTE", 8), ("WORD", 16), ("DWORD", 32)].into_iter().find(|it| it.0 == unit)?;
    Some((index.parse::<u32>().ok()? * bits, bits))
}
