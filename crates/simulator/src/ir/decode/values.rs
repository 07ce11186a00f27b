//! Instructions that only compute: arithmetic, casts, and the parts of vectors and structures.

use std::{ops::Range, rc::Rc};

use super::{decoder::Decoder, types::Types};
use crate::{
    arithmetic::{self, Operator},
    ir::{
        code::{Op, Slot},
        plain::{Operand, TypeId},
        unsupported::{Decoded, Unsupported},
    },
    lanes::{function, low_bits},
};

impl Decoder<'_> {
    /// Applies an operation to each element. An operand that is not a vector serves them all.
    pub fn elementwise(
        &mut self,
        operator: Operator,
        to: Slot,
        ty: TypeId,
        operands: &[Operand],
    ) -> Decoded<()> {
        let first = operands.first().ok_or(Unsupported::Operator(operator))?;
        let mut columns = Vec::new();
        for &operand in operands.iter().take(3).filter(|each| self.program.size(each.ty) != 0) {
            columns.push((self.slots(operand)?, self.program.scalar(operand.ty)?.limbs()));
        }
        let limbs = self.program.scalar(ty)?.limbs();
        for element in 0..self.program.elements(ty).1 {
            let from: Vec<_> = (columns.iter())
                .map(|(slots, limbs)| &slots[element * limbs % slots.len()..][..*limbs])
                .collect();
            self.element(operator, to.plus(element * limbs), (first.ty, ty), &from)?;
        }
        Ok(())
    }

    /// Applies an operation to one element, given the types of its first operand and its result.
    pub fn element(
        &mut self,
        operator: Operator,
        to: Slot,
        (from_ty, ty): (TypeId, TypeId),
        from: &[&[Slot]],
    ) -> Decoded<()> {
        self.fact.float_operations += operator.float_operations();
        let (source, result) = (self.program.scalar(from_ty)?, self.program.scalar(ty)?);
        if source.limbs() == 1 && result.limbs() == 1 {
            let flushing = || arithmetic::flushing(operator, source, result);
            let function = match self.function.flushes_floats.then(flushing).flatten() {
                Some(function) => function,
                None => self.constants.function(operator, from_ty, ty)?,
            };
            self.compute(to, &from.concat(), function);
            return Ok(());
        }
        let general = arithmetic::general(operator, source, result)
            .ok_or(Unsupported::WideOperator(operator, source.bits().max(result.bits())))?;
        let limb = |at: usize| from.get(at / 2).and_then(|limbs| limbs.get(at % 2));
        self.emit(Op::Combine {
            to,
            results: result.limbs(),
            from: (0..6).map(|at| *limb(at).unwrap_or(&Slot::ZERO)).collect(),
            function: Rc::new(move |from, to| {
                let result =
                    general([0, 2, 4].map(|i| u128::from(from[i + 1]) << 64 | from[i] as u128));
                to.copy_from_slice(&[result as u64, (result >> 64) as u64][..to.len()]);
            }),
        });
        Ok(())
    }

    pub fn addr_space_cast(&mut self, to: Slot, ty: TypeId, operand: Operand) -> Decoded<()> {
        let from = self.slots(operand)?;
        // Pointers that are wider than a register have no scalar type.
        self.program.scalar(ty)?;
        let cast = self.constants.addr_space_cast(operand.ty, ty);
        for (index, from) in from.into_iter().enumerate() {
            self.compute(to.plus(index), &[from], cast.clone());
        }
        Ok(())
    }

    pub fn bit_cast(&mut self, to: Slot, ty: TypeId, operand: Operand) -> Decoded<()> {
        let widths = |ty| -> Decoded<Vec<_>> {
            Ok(self.program.leaves(ty)?.iter().map(|leaf| leaf.bits).collect())
        };
        let (sources, results) = (widths(operand.ty)?, widths(ty)?);
        if sources == results {
            return self.assign(to, operand);
        }
        let from = self.slots(operand)?.into();
        let count = results.len();
        let function = Rc::new(move |from: &[u64], to: &mut [u64]| {
            let mut sources = from.iter().zip(&sources);
            let (mut queue, mut queued) = (0u128, 0);
            for (result, &bits) in to.iter_mut().zip(&results) {
                while queued < bits
                    && let Some((&value, width)) = sources.next()
                {
                    queue |= u128::from(value) << queued;
                    queued += width;
                }
                *result = queue as u64 & low_bits(bits);
                queue >>= bits;
                queued -= bits;
            }
        });
        self.emit(Op::Combine { to, results: count, from, function });
        Ok(())
    }

    pub fn select(&mut self, to: Slot, operands: &[Operand]) -> Decoded<()> {
        let conditions = self.slots(operands[0])?;
        let (first, second) = (self.slots(operands[1])?, self.slots(operands[2])?);
        for index in 0..first.len() {
            let condition = conditions[index * conditions.len() / first.len()];
            // A condition is 0 or 1, so this needs no branch.
            let choose = function(|condition, a, b| a ^ ((a ^ b) & condition.wrapping_sub(1)));
            self.compute(to.plus(index), &[condition, first[index], second[index]], choose);
        }
        Ok(())
    }

    pub fn extract_element(&mut self, to: Slot, operands: &[Operand]) -> Decoded<()> {
        let limbs = self.program.scalar(operands[0].ty)?.limbs();
        let mut from = self.slots(operands[0])?;
        if let Some(index) = self.constants.number(operands[1]) {
            self.copy(to, from.chunks(limbs).nth(index as usize).unwrap_or_default());
            return Ok(());
        }
        from.insert(0, self.slot(operands[1])?);
        let function = Rc::new(move |from: &[u64], to: &mut [u64]| {
            if let Some(element) = from[1..].chunks(limbs).nth(from[0] as usize) {
                to.copy_from_slice(element);
            }
        });
        self.emit(Op::Combine { to, results: limbs, from: from.into(), function });
        Ok(())
    }

    pub fn insert_element(&mut self, to: Slot, operands: &[Operand]) -> Decoded<()> {
        let (vector, new) = (self.slots(operands[0])?, self.slots(operands[1])?);
        let (index, known) = (self.slot(operands[2])?, self.constants.number(operands[2]));
        for (at, &old) in vector.iter().enumerate() {
            let (element, new) = ((at / new.len()) as u64, new[at % new.len()]);
            match known {
                Some(known) => self.copy(to.plus(at), &[if known == element { new } else { old }]),
                None => {
                    let choose =
                        function(move |index, new, old| if index == element { new } else { old });
                    self.compute(to.plus(at), &[index, new, old], choose);
                }
            }
        }
        Ok(())
    }

    pub fn shuffle_vector(
        &mut self,
        to: Slot,
        operands: &[Operand],
        mask: &[Option<usize>],
    ) -> Decoded<()> {
        let limbs = self.program.scalar(operands[0].ty)?.limbs();
        let both = self.all_slots(&operands[..2])?;
        for (index, choice) in mask.iter().enumerate() {
            self.copy(to.plus(index * limbs), &both[choice.unwrap_or(0) * limbs..][..limbs]);
        }
        Ok(())
    }

    /// The registers, within a value's, of the part that a path of indices leads to.
    fn locate(&self, mut ty: TypeId, path: &[usize]) -> Range<usize> {
        let mut first = 0;
        for &index in path {
            let parts: Vec<_> = (0..=index).flat_map(|each| self.program.part(ty, each)).collect();
            first +=
                parts[..index].iter().map(|&(_, part)| self.program.width(part)).sum::<usize>();
            ty = parts[index].1;
        }
        first..first + self.program.width(ty)
    }

    pub fn extract_value(&mut self, to: Slot, whole: Operand, path: &[usize]) -> Decoded<()> {
        let from = self.slots(whole)?;
        self.copy(to, &from[self.locate(whole.ty, path)]);
        Ok(())
    }

    pub fn insert_value(&mut self, to: Slot, operands: &[Operand], path: &[usize]) -> Decoded<()> {
        let mut from = self.slots(operands[0])?;
        from.splice(self.locate(operands[0].ty, path), self.slots(operands[1])?);
        self.copy(to, &from);
        Ok(())
    }
}
