//! For a local variable with `omp_large_cap_mem_alloc` or `omp_cgroup_mem_alloc` in an `allocate`
//! directive, clang makes one global that every thread of the device uses at once. Each call of its
//! function now allocates its own.

use abi::entry;
use llvm::ir::{Opcode, Value, ValueKind};

use crate::{
    openmp::locals,
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "allocated-locals",
    summary: "Give each thread its own copy of a local that an `allocate` directive made global.",
    without: "All threads share one copy of the variable.",
    phase: Phase::AsCompiled,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let spaces = [Some(0), Some(pass.address_spaces().global)];
    for variable in pass.ir.variables() {
        // A static variable starts as zero, or as `undef` with `loader_uninitialized`.
        let is_allocated =
            variable.initializer().is_some_and(Value::is_poison) && variable.is_local();
        let first = variable.accesses().into_iter().find(|it| it.is_instruction());
        if let Some(first) =
            first.filter(|_| is_allocated && spaces.contains(&variable.ty().address_space()))
        {
            pass.attempt(first, |pass| localize(pass, variable, first));
        }
    }
}

fn localize<'m>(pass: &Pass<'_, 'm>, variable: Value<'m>, first: Value<'m>) -> Result<(), Reason> {
    let (ir, function) = (pass.ir, first.function());
    let doubt = "all threads would share a variable of an `allocate` directive; compile its file \
                   with `cc`, or use omp_default_mem_alloc";
    let is_its_own = variable.referrers().into_iter().all(|it| it == *function);
    require(is_its_own, Reason::warning(doubt))?;
    let mut uses = Vec::new();
    for instruction in function.instructions() {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            if operand.is_constant() && names(operand, variable) {
                let place = ir.place(operand);
                let is_flat = operand.ty() == ir.pointer() && place.base == variable;
                require(is_flat && !instruction.is(Opcode::Phi), Reason::warning(doubt))?;
                uses.push((instruction, index, place.offset));
            }
        }
    }

    let alignment = variable.alignment().max(ir.alignment_of(variable.value_type()));
    let block = locals::allocate_shared(
        ir,
        locals::start_of_code(function),
        ir.size_of(variable.value_type()),
        alignment,
    );
    for end in locals::ends_of_code(function) {
        ir.before(end).call(entry::FreeShared::NAME, ir.void(), &[block, block.operand(0)]);
    }
    for (instruction, index, offset) in uses {
        let address =
            ir.before(instruction).element(ir.int(8), block, ir.int(64).constant(offset as u64));
        ir.set_operand(instruction, index, address);
    }
    Ok(())
}

fn names<'m>(constant: Value<'m>, variable: Value<'m>) -> bool {
    constant == variable
        || constant.kind() == ValueKind::Expression
            && constant.operands().into_iter().any(|it| names(it, variable))
}
