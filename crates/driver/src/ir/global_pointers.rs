//! Tells AMDGPU's back end that the pointers which a kernel loads are to global memory.
//!
//! LLVM infers that only if nothing can have written the pointer since the kernel began. So it uses `flat`
//! instructions for most Fortran arrays. Those take more address arithmetic, and wait on two counters.

use llvm::{
    Error, Machine, Module,
    ir::{Editor, Function, Opcode, Value, ValueKind},
};
use targets::{AddressSpaces, Family};

use super::back_end::is_own_assembly;

const FLAT: u32 = 0;

pub fn infer(module: &mut Module<'_>, machine: &Machine) -> Result<(), Error> {
    module.edit(mark);
    // The back end does not run this pass, and would only drop the casts.
    machine.run_passes(module, "function(infer-address-spaces)")
}

fn mark(ir: Editor<'_>) {
    let spaces = Family::Amdgpu.capabilities().address_spaces;
    for kernel in ir.definitions().into_iter().filter(|it| it.is_kernel()) {
        if has_only_global_pointers(kernel, spaces) {
            let origins = kernel.instructions().into_iter();
            for origin in origins.filter(|&it| it.ty() == ir.pointer() && !is_derived(it)) {
                pass_through(ir, origin, spaces.global);
            }
        }
    }
}

/// Shared memory and stacks last for one launch. So a pointer to them is of use to a kernel only if
/// that kernel made it, and here all of its code is in sight. The back end refuses a variable that
/// starts out with such a pointer.
fn has_only_global_pointers(kernel: Function<'_>, spaces: AddressSpaces) -> bool {
    let mut code = kernel.instructions().into_iter().filter(|&it| !only_annotates(it));
    !code.any(|it| hides_code(it) || flattens_local_address(it, spaces))
}

/// An annotation keeps a shared variable from OpenMPOpt, and makes no code.
fn only_annotates(instruction: Value<'_>) -> bool {
    let is_annotation = |it: Value<'_>| {
        it.callee().is_some_and(|callee| callee.name().starts_with("llvm.var.annotation."))
    };
    is_annotation(instruction)
        || instruction.is(Opcode::AddrSpaceCast)
            && instruction.users().into_iter().all(is_annotation)
}

fn hides_code(instruction: Value<'_>) -> bool {
    instruction.is(Opcode::Call)
        && !is_own_assembly(instruction)
        && !instruction.callee().is_some_and(|it| it.is_reserved())
}

/// Whether the value, or a constant in it, makes a flat pointer to shared memory or a stack.
fn flattens_local_address(value: Value<'_>, spaces: AddressSpaces) -> bool {
    let space = |it: Value<'_>| it.ty().lane().unwrap_or(it.ty()).address_space();
    let is_local = |&it: &Value<'_>| [spaces.shared, spaces.private].map(Some).contains(&space(it));
    let is_compound =
        |it: &Value<'_>| matches!(it.kind(), ValueKind::Expression | ValueKind::Aggregate);
    let operands = value.operands();
    // Besides the cast, an intrinsic can do it.
    space(value) == Some(FLAT) && !value.is(Opcode::Load) && operands.iter().any(is_local)
        || operands.into_iter().filter(is_compound).any(|it| flattens_local_address(it, spaces))
}

/// LLVM follows an address space through these by itself.
fn is_derived(pointer: Value<'_>) -> bool {
    use Opcode::*;
    matches!(pointer.opcode(), Some(AddrSpaceCast | GetElementPtr | Phi | Select))
}

fn pass_through<'m>(ir: Editor<'m>, pointer: Value<'m>, space: u32) {
    let (users, at) = (pointer.users(), ir.before(pointer.next().expect("a value ends no block")));
    let known = at.flatten(at.cast_pointer(pointer, ir.pointer_in(space)));
    users.into_iter().for_each(|user| ir.replace_in(user, pointer, known));
}
