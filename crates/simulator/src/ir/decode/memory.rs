//! Instructions that make addresses or use them.

use super::{
    decoder::Decoder,
    types::{Leaf, Types},
};
use crate::{
    arithmetic::{self, FloatOp, Operator},
    device::{Atomicity, Ordering, memory::PRIVATE_WINDOW},
    ir::{
        code::{Address, Op, Slot},
        plain::{Instruction, Operand, TypeId},
        unsupported::{Decoded, Unsupported},
    },
    lanes::{Function, function, low_bits},
};

/// The address of a whole object, for a copy or a fill.
pub fn object(pointer: Slot, window: u64) -> Address {
    Address { pointer, offset: 0, window, bits: 0 }
}

impl Decoder<'_> {
    pub fn address(&mut self, pointer: Operand) -> Decoded<Address> {
        Ok(object(self.slot(pointer)?, self.program.window(pointer.ty)))
    }

    /// The address of each register of a value in memory.
    pub fn addresses(&self, start: Address, ty: TypeId) -> Decoded<Vec<Address>> {
        let place =
            |Leaf { offset, bits }| Address { offset: start.offset + offset as u32, bits, ..start };
        Ok(self.program.stored_leaves(ty)?.into_iter().map(place).collect())
    }

    pub fn element_pointer(&mut self, to: Slot, step: &Instruction, source: TypeId) -> Decoded<()> {
        let offsets = self.constants.offsets(source, &step.operands[1..])?;
        let mask = low_bits(self.program.scalar(step.ty)?.bits());
        let bases = self.slots(step.operands[0])?;
        for element in 0..self.program.elements(step.ty).1 {
            let to = to.plus(element);
            let (mut base, mut fixed) = (bases[element % bases.len()], offsets.fixed);
            if offsets.scaled.is_empty() {
                self.compute(
                    to,
                    &[base],
                    function(move |base, _, _| base.wrapping_add(fixed) & mask),
                );
            }
            for &(index, stride) in &offsets.scaled {
                let bits = self.program.scalar(index.ty)?.bits();
                let indices = self.slots(index)?;
                if bits > 64 {
                    return Err(Unsupported::WideIndex);
                }
                let advance = advance(bits, stride, fixed, mask);
                self.compute(to, &[base, indices[element % indices.len()]], advance);
                (base, fixed) = (to, 0);
            }
        }
        Ok(())
    }

    pub fn alloca(
        &mut self,
        to: Slot,
        instruction: &Instruction,
        object: TypeId,
        alignment: u64,
    ) -> Decoded<()> {
        let (size, count) = (self.program.size(object), instruction.operands[0]);
        let bytes = if let Some(count) = self.constants.number(count) {
            self.counted = false;
            self.pool.number(size.saturating_mul(count))
        } else {
            let count = self.slot(count)?;
            self.compute(to, &[count], function(move |count, _, _| size.saturating_mul(count)));
            to
        };
        self.allocate(to, instruction.ty, bytes, alignment);
        Ok(())
    }

    fn allocate(&mut self, to: Slot, pointer_ty: TypeId, bytes: Slot, alignment: u64) {
        let window = PRIVATE_WINDOW - self.program.window(pointer_ty);
        let name = self.function.variables.get(&self.value).cloned();
        self.emit(Op::Alloca { to, bytes, alignment: alignment as u32, window, name });
    }

    /// Points a `byval` parameter at a copy of what it points to.
    pub fn copy_to_stack(&mut self, parameter: Slot, ty: TypeId, bytes: u64, alignment: u64) {
        let (copy, bytes, window) =
            (self.temporary(1), self.pool.number(bytes), self.program.window(ty));
        self.allocate(copy, ty, bytes, alignment);
        self.emit(Op::CopyMemory {
            to: object(copy, window),
            from: object(parameter, window),
            bytes,
        });
        self.emit(Op::Copy { to: parameter, from: copy });
    }

    pub fn load(
        &mut self,
        to: Slot,
        ty: TypeId,
        from: Operand,
        atomicity: Atomicity,
    ) -> Decoded<()> {
        let start = self.address(from)?;
        for (index, at) in self.addresses(start, ty)?.into_iter().enumerate() {
            self.emit(Op::Load { to: to.plus(index), at, atomicity });
        }
        Ok(())
    }

    pub fn store(&mut self, value: Operand, to: Operand, atomicity: Atomicity) -> Decoded<()> {
        let start = self.address(to)?;
        self.store_at(value, start, atomicity)
    }

    pub fn store_at(
        &mut self,
        value: Operand,
        start: Address,
        atomicity: Atomicity,
    ) -> Decoded<()> {
        for (from, at) in self.slots(value)?.into_iter().zip(self.addresses(start, value.ty)?) {
            self.emit(Op::Store { from, at, atomicity });
        }
        Ok(())
    }

    pub fn atomic_rmw(
        &mut self,
        to: Slot,
        operator: Operator,
        operands: &[Operand],
        atomicity: Atomicity,
    ) -> Decoded<()> {
        let (start, ty) = (self.address(operands[0])?, operands[1].ty);
        let function = self.constants.function(operator, ty, ty)?;
        let scalar = self.program.scalar(ty)?;
        let flushes = operator == FloatOp::FAdd.into()
            && self.constants.arch.capabilities().float_atomics_flush;
        let on_global = flushes.then(|| arithmetic::flushing(operator, scalar, scalar)).flatten();
        let on_global = on_global.unwrap_or(function.clone());
        let parts = self.slots(operands[1])?.into_iter().zip(self.addresses(start, ty)?);
        for (index, (value, at)) in parts.enumerate() {
            let (to, function, on_global) = (to.plus(index), function.clone(), on_global.clone());
            self.fact.float_operations += operator.float_operations();
            self.emit(Op::AtomicRmw { to, at, value, function, on_global, atomicity });
        }
        Ok(())
    }

    pub fn cmpxchg(
        &mut self,
        to: Slot,
        operands: &[Operand],
        success: Atomicity,
        failure: Ordering,
    ) -> Decoded<()> {
        let (expected, new) = (self.slot(operands[1])?, self.slot(operands[2])?);
        let start = self.address(operands[0])?;
        let at = self.addresses(start, operands[1].ty)?[0];
        self.emit(Op::CmpXchg { to, at, expected, new, success, failure });
        Ok(())
    }
}

/// Adds a scaled index and a constant to a pointer.
fn advance(index_bits: u32, stride: u64, fixed: u64, mask: u64) -> Function {
    let sum = move |base: u64, offset| base.wrapping_add(offset).wrapping_add(fixed) & mask;
    // These forms of sign extension and of multiplication vectorize without recent instructions.
    let sign = 1 << (index_bits - 1);
    let extend = move |index: u64| (index ^ sign).wrapping_sub(sign);
    match stride.checked_ilog2().filter(|_| stride.is_power_of_two()) {
        Some(shift) => function(move |base, index, _| sum(base, extend(index) << shift)),
        None => function(move |base, index, _| sum(base, extend(index).wrapping_mul(stride))),
    }
}
