//! Reads operands, and the constants among them.

use inkwell::llvm_sys::LLVMValueKind::*;

use super::{Constant, Operand, Shape, TypeId, Value, handle::ValueHandle, reader::Reader};

impl<'m> Reader<'m> {
    pub fn operand(&mut self, value: ValueHandle<'m>) -> Operand {
        let ty = self.ty(value.ty());
        if matches!(value.kind(), LLVMArgumentValueKind | LLVMInstructionValueKind) {
            return Operand { ty, value: Value::Local(self.locals[&value]) };
        }
        let index = self.constants.get(&value).copied().unwrap_or_else(|| {
            let constant = self.constant(value, ty);
            self.program.constants.push(constant);
            *self.constants.entry(value).or_insert(self.program.constants.len() - 1)
        });
        Operand { ty, value: Value::Constant(index) }
    }

    fn constant(&mut self, value: ValueHandle<'m>, ty: TypeId) -> Constant {
        let ty = &self.program.types[ty];
        match (value.kind(), &ty.shape) {
            (LLVMConstantIntValueKind, &Shape::Integer { bits }) => integer(value, bits),
            (LLVMConstantFPValueKind, Shape::Float(_)) => {
                let bits = ty.size as u32 * 8;
                integer(value.float_bits(bits), bits)
            }
            (LLVMConstantDataArrayValueKind | LLVMConstantDataVectorValueKind, _) => {
                Constant::Bytes(value.data())
            }
            (
                LLVMConstantAggregateZeroValueKind
                | LLVMConstantPointerNullValueKind
                | LLVMUndefValueValueKind
                | LLVMPoisonValueKind
                | LLVMMetadataAsValueValueKind,
                _,
            ) => Constant::Zero,
            (
                LLVMConstantArrayValueKind
                | LLVMConstantStructValueKind
                | LLVMConstantVectorValueKind,
                _,
            ) => Constant::Aggregate(
                value.operands().into_iter().map(|part| self.operand(part)).collect(),
            ),
            _ if value.is_absent() => Constant::Zero,
            (LLVMGlobalVariableValueKind, _) => Constant::Global(self.symbols[&value]),
            (LLVMFunctionValueKind, _) => Constant::Function(self.symbols[&value]),
            (LLVMGlobalAliasValueKind, _) => {
                let target = value.operands()[0];
                let ty = self.ty(target.ty());
                self.constant(target, ty)
            }
            (LLVMConstantExprValueKind, _) => Constant::Expression(self.instruction(value)),
            (LLVMInlineAsmValueKind, _) => Constant::InlineAssembly(value.assembly()),
            _ => Constant::Other(value.print()),
        }
    }
}

fn integer(value: ValueHandle, bits: u32) -> Constant {
    if bits <= 64 {
        return Constant::Bytes(value.integer().to_le_bytes().to_vec());
    }
    // The C interface gives wider integers only as text.
    let text = value.print();
    match text.rsplit(' ').next().map(str::parse::<i128>) {
        Some(Ok(number)) => {
            let mut bytes = number.to_le_bytes().to_vec();
            bytes.resize(bits.div_ceil(8) as usize, if number < 0 { 0xff } else { 0 });
            Constant::Bytes(bytes)
        }
        _ => Constant::Other(text),
    }
}
