//! With `-g`, clang gives a `teams` reduction over `p[0:n]` one block of eight bytes for both the pointer and the
//! team's copy of the section. The pointer now gets a variable of its own, and the block the section's size.

use abi::entry::{AllocShared as Allocation, FreeShared};
use llvm::ir::{Ir, Opcode, Value};

use crate::{
    openmp::{
        calls::{AllocShared, TeamsReduce},
        locals::{self, LEAST_ALIGNMENT},
    },
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "debug-sections",
    summary: "Part a team's copy of a reduced array section from the pointer to it, under `-g`.",
    without: "With `-g`, a `teams` reduction over a pointer's section is wrong, or writes out of bounds.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for reduction in TeamsReduce::all(*ir) {
        // That of all the construct's variables, which is enough for any of them.
        let Some(bytes) = reduction.bytes.as_unsigned() else { continue };
        let blocks = AllocShared::all_in(reduction.call.function()).into_iter().map(|it| it.call);
        for block in blocks.filter(|&it| is_its_own_base(*ir, it)) {
            pass.attempt(reduction.call, |_| {
                let pointer = locals::add_private(ir, block.function(), 8, 8);
                let size = ir.int(64).constant(bytes.next_multiple_of(LEAST_ALIGNMENT));
                for user in block.users() {
                    if accesses_pointer(user, block) {
                        ir.set_address(user, pointer);
                    } else if user.is_call_to(FreeShared::NAME) {
                        ir.set_operand(user, FreeShared::POSITIONS.bytes, size);
                    }
                }
                ir.set_operand(block, Allocation::POSITIONS.bytes, size);
                Ok(())
            });
        }
    }
}

/// clang points `p` at `copy + (p - &p[0])`. Here the `p` in that is read from the copy.
fn is_its_own_base<'m>(ir: Ir<'m>, block: Value<'m>) -> bool {
    let base_of = |shifted: Value<'m>| {
        let index = shifted.is(Opcode::GetElementPtr).then(|| shifted.operand(1))?;
        let steps = [Opcode::SDiv, Opcode::Sub, Opcode::PtrToInt, Opcode::Load];
        steps.into_iter().try_fold(index, |it, step| it.is(step).then(|| it.operand(0)))
    };
    locals::size_of(ir, block) == Some(8)
        && block.users().into_iter().any(|it| base_of(it) == Some(block))
}

/// An element that holds a pointer is a struct, whose fields have addresses of their own.
fn accesses_pointer<'m>(access: Value<'m>, block: Value<'m>) -> bool {
    let moved = match access.opcode() {
        Some(Opcode::Load) => access,
        Some(Opcode::Store) if access.operand(1) == block => access.operand(0),
        _ => return false,
    };
    moved.ty().address_space().is_some()
}
