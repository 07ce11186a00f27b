//! When OpenMPOpt makes a generic kernel SPMD, it guards each store of the sequential part so that one
//! thread makes it. It forgets `memset`, `memcpy` and `memmove`, which every thread then repeats, over
//! what the first has stored since. clang uses those for any struct or array.
//!
//! A small one becomes a store, which is guarded. A larger one keeps its kernel generic.

use llvm::ir::{Editor, Opcode, Slot, Value};

use crate::{
    analysis::CallGraph,
    openmp::contexts::SequentialCode,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "guarded-copies",
    summary: "Keep every thread from repeating a sequential part's copy of a struct or an array.",
    without: "Once the kernel is made SPMD, a late thread can overwrite what the team has computed.",
    phase: Phase::Optimized,
    run,
};

/// More would take more registers than the copy's loop does.
const MAX_STORED_BYTES: u64 = 128;

// Workaround(unguarded-memset): as the opening comment says.
fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let graph = CallGraph::of(*ir);
    let sequential = SequentialCode::of(*ir, &graph);
    for function in ir.definitions().into_iter().filter(|it| sequential.generic.contains(it)) {
        for copy in function.instructions().into_iter().filter(|&it| is_unguarded(it)) {
            pass.attempt(copy, |_| {
                if as_store(ir, copy).is_none() {
                    // OpenMPOpt leaves a kernel generic if it does not know what a call does.
                    ir.before(copy).empty_assembly();
                }
                Ok(())
            });
        }
    }
}

fn is_unguarded(call: Value<'_>) -> bool {
    let name = call.callee().map(|callee| callee.name()).unwrap_or_default();
    ["llvm.memset", "llvm.memcpy", "llvm.memmove"].iter().any(|it| name.starts_with(it))
        && !is_on_stack(call.operand(0))
}

fn is_on_stack(mut address: Value<'_>) -> bool {
    // Unreachable code can hold a cycle of addresses.
    for _ in 0..64 {
        match address.opcode() {
            Some(Opcode::AddrSpaceCast | Opcode::GetElementPtr) => address = address.operand(0),
            _ => break,
        }
    }
    address.is(Opcode::Alloca)
}

fn as_store<'m>(ir: Editor<'m>, copy: Value<'m>) -> Option<()> {
    let [to, from, bytes, is_volatile] = copy.arguments()[..] else { return None };
    let bytes = bytes
        .as_unsigned()
        .filter(|it| (1..=MAX_STORED_BYTES).contains(it) && is_volatile.as_int() == Some(0))?;
    let alignment = |index| copy.attribute_number(Slot::Parameter(index), "align").unwrap_or(1);
    let is_fill = from.ty().bits().is_some();
    let piece_bytes =
        1 << (bytes | alignment(0) | if is_fill { 0 } else { alignment(1) } | 8).trailing_zeros();
    let (piece, count) = (ir.int(piece_bytes as u32 * 8), bytes / piece_bytes);
    let builder = ir.before(copy);
    let value = if is_fill {
        let pattern = piece.constant(from.as_unsigned()? * (u64::MAX / 0xff));
        piece.constant_array(&vec![pattern; count as usize])
    } else {
        builder.load(piece.array(count), from)
    };
    builder.store(value, to);
    ir.erase(copy);
    Some(())
}
