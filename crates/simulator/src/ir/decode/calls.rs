//! Calls: to functions, to intrinsics and to inline assembly.

use targets::Family;

use super::{
    decoder::{Call, Decoder},
    memory::object,
    types::Types,
};
use crate::{
    device::{Atomicity, Service, memory::PRIVATE_WINDOW},
    ir::{
        code::{Address, Op, Slot},
        plain::{Constant, Instruction, Operand, Passing, Value},
        unsupported::{Decoded, Unsupported},
    },
};

impl Decoder<'_> {
    pub fn call(
        &mut self,
        to: Slot,
        instruction: &Instruction,
        fixed_arguments: Option<usize>,
        passing: &[Passing],
    ) -> Decoded<()> {
        let (&callee, arguments) =
            instruction.operands.split_last().ok_or(Unsupported::NoCallee)?;
        let call = Call { to, ty: instruction.ty, arguments };
        if let Value::Constant(index) = callee.value {
            match &self.program.constants[index] {
                Constant::InlineAssembly(text) => return self.assembly(text, call),
                &Constant::Function(index) if self.program.functions[index].blocks.is_empty() => {
                    return self.external(&self.program.functions[index].name, call);
                }
                _ => {}
            }
        }
        let (fixed, variadic) = arguments.split_at(fixed_arguments.unwrap_or(arguments.len()));
        let (callee, mut arguments) = (self.slot(callee)?, self.all_slots(fixed)?);
        let results = self.program.leaves(call.ty)?.len() as u32;
        if fixed_arguments.is_none() {
            self.emit(Op::Call { to, results, callee, arguments: arguments.into() });
            return Ok(());
        }
        let mark = self.temporary(1);
        self.emit(Op::SaveStack { to: mark });
        arguments.push(self.pack(variadic, passing)?);
        self.emit(Op::Call { to, results, callee, arguments: arguments.into() });
        self.emit(Op::RestoreStack { from: mark });
        Ok(())
    }

    /// Lays variadic arguments out on the stack, as the target's `va_arg` expects them.
    fn pack(&mut self, arguments: &[Operand], passing: &[Passing]) -> Decoded<Slot> {
        let (mut offsets, mut end) = (Vec::new(), 0u64);
        for (argument, passing) in arguments.iter().zip(passing) {
            let ty = match *passing {
                Passing::Direct => &self.program.types[argument.ty],
                Passing::Copied { ty, .. } | Passing::InPlace { ty, .. } => &self.program.types[ty],
            };
            let alignment =
                self.constants.arch.capabilities().variadic_alignment.unwrap_or(ty.alignment);
            let offset = end.next_multiple_of(alignment);
            offsets.push((offset as u32, ty.size));
            end = offset + ty.size;
        }
        let (buffer, bytes) = (self.temporary(1), self.pool.number(end));
        self.emit(Op::Alloca {
            to: buffer,
            bytes,
            alignment: 16,
            window: PRIVATE_WINDOW,
            name: None,
        });
        for ((&argument, passing), (offset, size)) in arguments.iter().zip(passing).zip(offsets) {
            let to = Address { offset, ..object(buffer, 0) };
            if let Passing::Direct = passing {
                self.store_at(argument, to, Atomicity::NOT_ATOMIC)?;
            } else {
                let (from, bytes) = (self.address(argument)?, self.pool.number(size));
                self.emit(Op::CopyMemory { to, from, bytes });
            }
        }
        Ok(buffer)
    }

    fn external(&mut self, name: &str, call: Call) -> Decoded<()> {
        if let Some(intrinsic) = name.strip_prefix("llvm.") {
            return self
                .intrinsic(intrinsic, call)
                .map_err(|_| Unsupported::Intrinsic(name.to_owned()));
        }
        let service = match (name, call.arguments.len()) {
            ("__nvvm_reflect", 1) => return self.reflect(call),
            ("malloc", 1) => Service::Malloc,
            ("free", 1) => Service::Free,
            ("vprintf", 2) => Service::Printf,
            ("__assertfail", 5) => Service::AssertFail,
            _ => return Err(Unsupported::UndefinedCallee(name.to_owned())),
        };
        self.service(service, call)
    }

    fn service(&mut self, service: Service, call: Call) -> Decoded<()> {
        let to = if self.program.width(call.ty) == 0 { self.temporary(1) } else { call.to };
        let arguments = self.all_slots(call.arguments)?.into();
        self.emit(Op::Service { to, service, arguments });
        Ok(())
    }

    fn assembly(&mut self, text: &str, call: Call) -> Decoded<()> {
        let notes = [
            ("devicertl: allocated", 2, Service::Allocated),
            ("devicertl: released", 1, Service::Released),
            ("devicertl: fatal", 1, Service::Fatal),
        ];
        let note = notes
            .iter()
            .find(|(words, count, _)| text.contains(words) && *count == call.arguments.len());
        if let Some(&(.., service)) = note {
            self.counted = false;
            return self.service(service, call);
        } else if text.ends_with(abi::entry::WAIT_NOTE) {
            // It is a part of the fence beside it.
            self.counted = false;
            return Ok(());
        }
        let is_comment =
            |line: &&str| ["//", ";", "/*", "#"].iter().any(|mark| line.starts_with(mark));
        let code: Vec<_> = text.lines().map(str::trim).filter(|line| !is_comment(line)).collect();
        let decoded = match (code.join("\n").trim(), self.constants.arch.family) {
            // An empty template only hides its operands from the optimizer.
            ("", _) => self.all_slots(call.arguments).map(|from| {
                self.copy(call.to, &from[..self.program.width(call.ty).min(from.len())]);
            }),
            (text, Family::Nvptx) => self.ptx(text, call),
            (_, Family::Amdgpu) => Err(Unsupported::Form),
        };
        decoded.map_err(|_| Unsupported::InlineAssembly(text.to_owned()))
    }
}
