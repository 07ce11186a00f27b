//! With `-g`, clang gives a `teams` reduction over `p[0:n]` one block of eight bytes for both the pointer and the
//! team's copy of the section. The pointer now gets a variable of its own, and the block the section's size. The same
//! goes, even without `-g`, for a `simd` reduction in such a construct that takes an element's address.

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
        for block in blocks.filter(|&it| is_pointer_and_copy(*ir, it)) {
            pass.attempt(reduction.call, |_| {
                let pointer = locals::add_private(ir, block.function(), 8, 8);
                let bytes = bytes.max(copy_bytes(*ir, block));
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

/// clang points `p` at `copy + (p - &p[0])`. Here the copy is where a pointer is stored too.
fn is_pointer_and_copy<'m>(ir: Ir<'m>, block: Value<'m>) -> bool {
    let is_shifted = |user: Value<'m>| {
        let index = user.is(Opcode::GetElementPtr).then(|| user.operand(1));
        let steps = [Opcode::SDiv, Opcode::Sub, Opcode::PtrToInt, Opcode::Load];
        index
            .and_then(|it| {
                steps.into_iter().try_fold(it, |it, step| it.is(step).then(|| it.operand(0)))
            })
            .is_some()
    };
    let users = block.users();
    locals::size_of(ir, block) == Some(8)
        && users.iter().any(|&it| is_shifted(it))
        && users.iter().any(|&it| accesses_pointer(it, block))
}

/// Where the loop that initializes the copy ends.
fn copy_bytes<'m>(ir: Ir<'m>, block: Value<'m>) -> u64 {
    let ends = block.users().into_iter().filter(|it| it.is(Opcode::GetElementPtr));
    let places = ends.map(|it| ir.place(it)).filter(|it| it.base == block);
    places.filter_map(|it| u64::try_from(it.offset).ok()).max().unwrap_or(0)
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
