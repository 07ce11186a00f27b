//! LLVM's loop vectorizer guards a vector loop with checks that its indices do not wrap round. It takes the
//! check of a wide index to cover a narrow one, such as `i % 4` or an `unsigned char`, and then accesses past
//! the array. A loop that computes such an index, itself or in a function that it calls, now stays scalar.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Function, Ir, Opcode, Value};

use crate::{
    analysis::{CallGraph, Dominators},
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "wrapping-indices",
    summary: "Keep a loop from being vectorized if an index in it wraps round.",
    without: "A vectorized loop with an index such as `i % 4` may access past its array.",
    phase: Phase::AsCompiled,
    run,
};

// Workaround(narrow-wrap): no option turns the checks off for every loop.
fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let wrapped = index_terms(*ir).into_iter().filter(|&it| keeps_low_bits(it));
    let mut blocks: HashSet<_> = wrapped.map(Value::block).collect();
    let graph = CallGraph::of(*ir);
    let with_index: HashSet<_> = blocks.iter().map(|it| it.function()).collect();
    let reaching: HashSet<_> = with_index.into_iter().flat_map(|it| graph.reaching(it)).collect();
    blocks.extend(reaching.iter().flat_map(|it| it.calls()).map(Value::block));

    for function in ir.definitions().into_iter().filter(|it| reaching.contains(it)) {
        for latch in latches_around(function, &blocks) {
            pass.attempt(latch.terminator(), |_| {
                ir.keep_scalar(latch);
                Ok(())
            });
        }
    }
}

/// Each instruction that an index is computed from, through local variables, arguments and results.
fn index_terms(ir: Ir<'_>) -> HashSet<Value<'_>> {
    let instructions = ir.definitions().into_iter().flat_map(Function::instructions);
    let addresses = instructions.filter(|it| it.is(Opcode::GetElementPtr));
    let mut pending = Vec::from_iter(addresses.flat_map(|it| it.operands().split_off(1)));
    let (mut terms, mut passed) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
    for function in ir.definitions() {
        for call in function.calls() {
            for (parameter, argument) in function.parameters().into_iter().zip(call.arguments()) {
                passed.entry(parameter).or_default().push(argument);
            }
        }
    }
    while let Some(term) = pending.pop() {
        if terms.insert(term) {
            pending.extend(passed.remove(&term).unwrap_or_else(|| sources_of(ir, term)));
        }
    }
    terms.retain(|it| it.is_instruction());
    terms
}

fn sources_of<'m>(ir: Ir<'m>, value: Value<'m>) -> Vec<Value<'m>> {
    use Opcode::*;
    let first_operands = |all: Vec<Value<'m>>, opcode| {
        all.into_iter()
            .filter(|it| it.is(opcode))
            .flat_map(|it| it.operands().first().copied())
            .collect()
    };
    match value.opcode() {
        Some(Add | Sub | Mul | Shl | LShr | AShr | UDiv | SDiv | URem | SRem | And | Or | Xor)
        | Some(Trunc | ZExt | SExt | Freeze | Phi) => value.operands(),
        Some(Load) => {
            vec![ir.place(value.operand(0)).base].into_iter().filter(|it| it.is(Alloca)).collect()
        }
        Some(Alloca) => first_operands(value.accesses(), Store),
        Some(Call) => {
            first_operands(value.callee().map_or(Vec::new(), Function::instructions), Return)
        }
        _ => Vec::new(),
    }
}

/// An operand that is not a constant may yet become one.
fn keeps_low_bits(value: Value<'_>) -> bool {
    let right = |of: Value<'_>| of.operand(1).as_unsigned();
    match value.opcode() {
        Some(Opcode::And) => right(value).is_none_or(|mask| mask < 1 << 30),
        Some(Opcode::URem | Opcode::SRem) => right(value).is_none_or(u64::is_power_of_two),
        // `i - i / 4 * 4`, which is how clang gets the inner counter of collapsed loops.
        Some(Opcode::Sub) if value.operand(1).is(Opcode::Mul) => {
            let quotient = value.operand(1).operand(0);
            (quotient.is(Opcode::UDiv) || quotient.is(Opcode::SDiv))
                && right(quotient).is_some_and(u64::is_power_of_two)
        }
        Some(Opcode::ZExt | Opcode::SExt) => matches!(value.operand(0).ty().bits(), Some(2..32)),
        Some(Opcode::AShr) => value.operand(0).is(Opcode::Shl),
        _ => false,
    }
}

/// The last block of each loop that holds one of `blocks`.
fn latches_around<'m>(function: Function<'m>, blocks: &HashSet<Block<'m>>) -> Vec<Block<'m>> {
    let dominators = Dominators::of(function);
    let holds_one = |header: Block<'m>, latch: Block<'m>| {
        let (mut body, mut pending) = (HashSet::from([header]), vec![latch]);
        while let Some(block) = pending.pop() {
            if body.insert(block) {
                pending.extend(block.predecessors());
            }
        }
        !body.is_disjoint(blocks)
    };
    let mut latches = function.blocks();
    latches.retain(|&latch| {
        latch
            .successors()
            .into_iter()
            .any(|it| dominators.dominates(it, latch) && holds_one(it, latch))
    });
    latches
}
