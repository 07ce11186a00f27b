//! For an `atomic` update of a complex number, flang gives the runtime the size of a pointer as that of
//! the variable. One of kind 8 then loses its imaginary part. The calls now get the variable's size.

use llvm::ir::{Function, Ir, Opcode, Value};

use crate::{
    flang,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "complex-atomics",
    summary: "Have Fortran's `atomic` update the whole of a complex number.",
    without: "Only the real part of a complex number of kind 8 is updated.",
    phase: Phase::Outlined,
    run,
};

/// Each takes a size, the variable, and a temporary of the variable's type.
const STEPS_OF_AN_UPDATE: [&str; 2] = ["__atomic_load", "__atomic_compare_exchange"];

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for call in flang::functions(*ir).into_iter().flat_map(Function::instructions) {
        if let Some(bytes) = missed_size(*ir, call) {
            pass.attempt(call, |_| {
                ir.set_operand(call, 0, call.operand(0).ty().constant(bytes));
                Ok(())
            });
        }
    }
}

fn missed_size<'m>(ir: Ir<'m>, call: Value<'m>) -> Option<u64> {
    call.callee().filter(|it| STEPS_OF_AN_UPDATE.contains(&&*it.name()))?;
    let [size, _, temporary, ..] = call.arguments()[..] else { return None };
    // The temporary may be another function's, so only a read of it shows its type.
    let read = temporary.users().into_iter().find(|it| it.is(Opcode::Load))?;
    let bytes = ir.size_of(read.ty());
    (size.as_unsigned()? < bytes).then_some(bytes)
}
