//! Reads operands, and the constants among them.

use llvm::ir::{self, Linkage, ValueKind};

use super::{Constant, Operand, Shape, TypeId, Value, reader::Reader};

impl<'m> Reader<'m> {
    pub fn operand(&mut self, value: ir::Value<'m>) -> Operand {
        let ty = self.ty(value.ty());
        if value.is_argument() || value.is_instruction() {
            return Operand { ty, value: Value::Local(self.locals[&value]) };
        }
        let index = self.constants.get(&value).copied().unwrap_or_else(|| {
            let constant = self.constant(value, ty);
            self.program.constants.push(constant);
            *self.constants.entry(value).or_insert(self.program.constants.len() - 1)
        });
        Operand { ty, value: Value::Constant(index) }
    }

    fn constant(&mut self, value: ir::Value<'m>, ty: TypeId) -> Constant {
        let bytes = |number: u64| Constant::Bytes(number.to_le_bytes().to_vec());
        let known = match (value.kind(), &self.program.types[ty].shape) {
            (ValueKind::Integer, &Shape::Integer { bits }) => Some(integer(value, bits)),
            (ValueKind::Float, _) => value.float_bits().map(bytes),
            (ValueKind::Data, _) => value.data().map(Constant::Bytes),
            (ValueKind::Zero | ValueKind::Undefined | ValueKind::Metadata, _) => {
                Some(Constant::Zero)
            }
            (ValueKind::Aggregate, _) => Some(Constant::Aggregate(
                value.operands().into_iter().map(|part| self.operand(part)).collect(),
            )),
            // A weak symbol that nothing defines has a null address.
            _ if value.is_global() && value.linkage() == Linkage::ExternalWeak => {
                Some(Constant::Zero)
            }
            (ValueKind::Variable, _) => Some(Constant::Global(self.symbols[&value])),
            (ValueKind::Function, _) => Some(Constant::Function(self.symbols[&value])),
            (ValueKind::Alias, _) => {
                let ty = self.ty(value.operand(0).ty());
                Some(self.constant(value.operand(0), ty))
            }
            (ValueKind::Expression, _) => Some(Constant::Expression(self.instruction(value))),
            _ => value.assembly().map(Constant::InlineAssembly),
        };
        known.unwrap_or_else(|| Constant::Other(value.to_string()))
    }
}

fn integer(value: ir::Value, bits: u32) -> Constant {
    if let Some(number) = value.as_unsigned() {
        return Constant::Bytes(number.to_le_bytes().to_vec());
    }
    // The C interface gives wider integers only as text.
    let text = value.to_string();
    match text.rsplit(' ').next().map(str::parse::<i128>) {
        Some(Ok(number)) => {
            let mut bytes = number.to_le_bytes().to_vec();
            bytes.resize(bits.div_ceil(8) as usize, if number < 0 { 0xff } else { 0 });
            Constant::Bytes(bytes)
        }
        _ => Constant::Other(text),
    }
}
