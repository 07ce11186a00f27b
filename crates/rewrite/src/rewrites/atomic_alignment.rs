//! clang uses an atomic instruction for a `float _Complex` only where it knows the address to be aligned to
//! all eight bytes, but then gives that instruction the alignment of one `float`. It now gets its size's.

use llvm::ir::{AtomicOrdering, Function, Ir, Opcode, Value};

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "atomic-alignment",
    summary: "Give an `atomic` on a `float _Complex` the alignment that clang knew it to have.",
    without: "AMDGPU's back end stops with \"unsupported atomic load\".",
    phase: Phase::AsCompiled,
    run,
};

const COMPLEX_BYTES: u64 = 8;

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for access in ir.definitions().into_iter().flat_map(Function::instructions) {
        if atomic_bytes(*ir, access) == Some(COMPLEX_BYTES) && access.alignment() < COMPLEX_BYTES {
            pass.attempt(access, |_| {
                ir.set_alignment(access, COMPLEX_BYTES);
                Ok(())
            });
        }
    }
}

fn atomic_bytes<'m>(ir: Ir<'m>, access: Value<'m>) -> Option<u64> {
    let value = match access.opcode()? {
        Opcode::Load => access,
        Opcode::Store => access.operand(0),
        Opcode::AtomicCmpXchg | Opcode::AtomicRMW => access.operand(1),
        _ => return None,
    };
    (access.ordering() != AtomicOrdering::NotAtomic).then(|| ir.size_of(value.ty()))
}
