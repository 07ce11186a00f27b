//! A scalar in a `lastprivate` or `linear` clause of a combined `target` directive should be mapped
//! back to the host. clang passes it by value, so the result is lost. The host's side of that is out of
//! the link's reach, so it gives a warning.

use llvm::ir::{Block, IntPredicate, Ir, Opcode, Value};

use crate::{
    analysis::Dominators,
    openmp::calls::{DispatchNext, DistributeStaticInit, ForStaticInit},
    pass::{Pass, Phase, Rewrite},
    remark::Reason,
};

pub const REWRITE: Rewrite = Rewrite {
    name: "unmapped-lastprivate",
    summary: "Warn of a `lastprivate` scalar whose value does not get back to the host.",
    without: "The host's variable keeps its old value, and nothing says so.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = *pass.ir;
    let flags = (DistributeStaticInit::all(ir).into_iter().map(|it| it.last))
        .chain(ForStaticInit::all(ir).into_iter().map(|it| it.last))
        .chain(DispatchNext::all(ir).into_iter().map(|it| it.last));
    for block in Vec::from_iter(flags.flat_map(|flag| run_if_set(ir, flag))) {
        let function = block.function();
        if abi::kernel_name::origin(&function.name()).is_none() {
            continue;
        }
        let dominators = Dominators::of(function);
        let blocks = function.blocks().into_iter().filter(|&it| dominators.dominates(block, it));
        if let Some(store) =
            blocks.flat_map(Block::instructions).find(|&it| stores_to_parameter(ir, it))
        {
            pass.attempt(store, |_| {
                Err(Reason::warning(
                    "the last value of a lastprivate or linear scalar does not reach the host; name \
                     the variable in a `map` clause too",
                ))
            });
        }
    }
}

/// The blocks that begin what only the last iteration's thread does.
fn run_if_set<'m>(ir: Ir<'m>, flag: Value<'m>) -> Vec<Block<'m>> {
    let loads = ir.place(flag).base.accesses().into_iter().filter(|it| it.is(Opcode::Load));
    let tests = loads
        .filter_map(Value::only_user)
        .filter(|it| it.int_predicate() == Some(IntPredicate::NE));
    let branches = tests.filter_map(Value::only_user).filter(|it| it.is(Opcode::Br));
    branches.map(|branch| branch.block().successors()[0]).collect()
}

/// Whether it stores to the local copy of a parameter, which no one reads once the function returns.
fn stores_to_parameter<'m>(ir: Ir<'m>, store: Value<'m>) -> bool {
    let is_spill =
        |it: &Value<'m>| it.is(Opcode::Store) && it.operand(0).is_argument() && *it != store;
    let local = store.is(Opcode::Store).then(|| ir.place(store.operand(1)).base);
    local.is_some_and(|local| local.is(Opcode::Alloca) && local.accesses().iter().any(is_spill))
}
