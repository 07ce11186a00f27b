//! No thread can read another's stack, so the runtime passes a `copyprivate` variable through a copy.
//! It cannot construct or destroy that copy, which a C++ class with its own `operator=` may need. The
//! first thread, which runs every `single`, now keeps such a variable off its stack. The others assign
//! from it directly, once each.

use llvm::ir::{Editor, Function, Opcode, Value};

use crate::{
    analysis::{PointerUses, is_local_variable},
    openmp::{calls::Copyprivate, locals},
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "copyprivate-objects",
    summary: "Have `copyprivate` assign a C++ object straight from the thread that ran the `single`.",
    without: "The class's `operator=` is called on memory in which no object was constructed.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let mut sites = Copyprivate::all(*ir);
    sites.retain(|it| calls_an_operator(it.copy));
    if sites.is_empty() {
        return;
    }
    // Found first, since two clauses can name one variable. A clause may get one by reference.
    let instructions = ir.definitions().into_iter().flat_map(Function::instructions);
    let is_list = |it: Value<'_>| sites.iter().any(|site| ir.place(site.list).base == it);
    let locals = instructions.filter(|&it| is_local_variable(it) && !is_list(it));
    let locals = Vec::from_iter(locals.map(|it| (it, PointerUses::of(*ir, it, &|_| false))));
    for site in sites {
        let is_named =
            |uses: &PointerUses<'_>| uses.all.iter().any(|it| it.instruction == site.call);
        let named = Vec::from_iter(locals.iter().filter(|(_, uses)| is_named(uses)));
        pass.attempt(site.call, |pass| move_off_stack(pass.ir, &named));
    }
}

/// clang copies any other type with loads and stores, or with `llvm.memcpy`.
fn calls_an_operator(copy: Value<'_>) -> bool {
    let is_operator =
        |it: Value<'_>| it.is(Opcode::Call) && !it.callee().is_some_and(|it| it.is_reserved());
    copy.as_function().is_some_and(|copy| copy.instructions().into_iter().any(is_operator))
}

fn move_off_stack<'m>(
    ir: Editor<'m>,
    named: &[&(Value<'m>, PointerUses<'m>)],
) -> Result<(), Reason> {
    let on_stack = || named.iter().filter(|(it, _)| it.is(Opcode::Alloca));
    let is_movable =
        |it: Value<'m>| ir.object_size(it).is_some() && locals::flat_addresses(it).is_some();
    let doubt = "`copyprivate` may call `operator=` on an object that was never constructed; declare \
                 the variable in the function that has the clause, and compile that with `cc`";
    require(!named.is_empty() && on_stack().all(|it| is_movable(it.0)), Reason::warning(doubt))?;

    for (variable, uses) in on_stack() {
        let (bytes, alignment) = (ir.object_size(*variable).unwrap_or(0), variable.alignment());
        let own = locals::add_private(ir, variable.function(), bytes, alignment);
        let address = locals::allocate_for_first_thread(ir, own, bytes, alignment);
        locals::replace_variable(ir, *variable, address, uses);
    }
    Ok(())
}
