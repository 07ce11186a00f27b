//! For NVPTX, clang guards the initializer of a C++ static local with a plain flag, so threads race to
//! run it. The flag now goes through `__cxa_guard_acquire` and `__cxa_guard_release`, as on AMDGPU.

use llvm::ir::{Opcode, Value};

use crate::{
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "static-guards",
    summary: "Have one thread initialize a C++ static local, where clang emits no guard.",
    without: "On NVPTX several threads run the initializer, and others may see the variable half made.",
    phase: Phase::AsCompiled,
    run,
};

/// The start of the mangled name of a static local's flag.
const FLAG_PREFIX: &str = "_ZGVZ";

fn run(pass: &mut Pass<'_, '_>) {
    for flag in pass.ir.variables().into_iter().filter(|it| it.name().starts_with(FLAG_PREFIX)) {
        let accesses = flag.accesses();
        let is_guarded = accesses.iter().any(|it| it.is_call_to("__cxa_guard_acquire"));
        if let Some(&first) = accesses.iter().find(|it| it.is_instruction() && !is_guarded) {
            pass.attempt(first, |pass| guard(pass, flag, &accesses));
        }
    }
}

fn guard<'m>(pass: &Pass<'_, 'm>, flag: Value<'m>, accesses: &[Value<'m>]) -> Result<(), Reason> {
    let (ir, int) = (pass.ir, pass.ir.int(32));
    let (tests, sets): (Vec<Value<'m>>, Vec<_>) =
        accesses.iter().partition(|it| it.is(Opcode::Load));
    // The optimizer may drop a test or a store, and then a thread could wait for ever.
    let is_as_emitted = !tests.is_empty()
        && tests.len() == sets.len()
        && tests.iter().all(|it| it.ty().bits() == Some(8))
        && sets.iter().all(|it| it.is(Opcode::Store) && it.operand(0).as_int() == Some(1));
    let doubt = "threads race to initialize a static local; compile its file with `cc`";
    require(is_as_emitted, Reason::warning(doubt))?;

    let guard = ir.add_variable(
        &format!("{}.guard", flag.name()),
        pass.address_spaces().global,
        ir.int(64).zero(),
    );
    for test in tests {
        let builder = ir.before(test);
        let is_mine = builder.call("__cxa_guard_acquire", int, &[builder.flatten(guard)]);
        ir.replace(test, builder.resize(builder.equal(is_mine, int.constant(0)), test.ty()));
    }
    for set in sets {
        let builder = ir.before(set);
        builder.call("__cxa_guard_release", ir.void(), &[builder.flatten(guard)]);
        ir.erase(set);
    }
    Ok(())
}
