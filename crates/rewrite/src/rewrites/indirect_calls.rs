//! A pointer to a `declare target indirect` function that comes from the host holds the host's address.
//! clang 22 calls it as it is. In a program that has such functions, each call through a pointer now
//! first looks the address up in libomptarget's table, which leaves any other address as it is.

use abi::entry::INDIRECT_CALL_LOOKUP;
use llvm::ir::{Ir, Value};

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "indirect-calls",
    summary: "Translate the host's pointers to `declare target indirect` functions where they are called.",
    without: "A call through such a pointer jumps to an address of the host.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    if !has_indirect_functions(*ir) {
        return;
    }
    for call in ir.definitions().into_iter().flat_map(|function| function.instructions()) {
        let is_unknown = |it: &Value<'_>| {
            (it.is_instruction() || it.is_argument()) && !it.is_call_to(INDIRECT_CALL_LOOKUP)
        };
        if let Some(pointer) = call.called().filter(is_unknown) {
            pass.attempt(call, |_| {
                let translated =
                    ir.before(call).call(INDIRECT_CALL_LOOKUP, pointer.ty(), &[pointer]);
                ir.set_operand(call, call.operands().len() - 1, translated);
                Ok(())
            });
        }
    }
}

/// For each, clang leaves a constant that is named like a kernel and holds the device's address.
fn has_indirect_functions(ir: Ir<'_>) -> bool {
    ir.variables().into_iter().any(|variable| {
        abi::kernel_name::origin(&variable.name()).is_some()
            && variable.initializer().is_some_and(|it| ir.place(it).base.as_function().is_some())
    })
}
