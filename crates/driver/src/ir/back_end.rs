//! Keeps from AMDGPU's back end what it would get wrong. This comes after the IR has been embedded,
//! so only `run --machine-code` sees it.

use std::collections::HashSet;

use llvm::{
    Machine, Module,
    ir::{Builder, Editor, Function, Opcode, Value},
};
use targets::{Arch, Family};

use super::waits;

const SAVE: &str = "llvm.stacksave.p5";
const RESTORE: &str = "llvm.stackrestore.p5";
/// The architectures whose stack pointer counts one lane's bytes. The others' counts all lanes'.
const UNSCALED_STACKS: [&str; 5] = ["gfx94", "gfx95", "gfx9-4", "gfx11", "gfx12"];
const STACK_ALIGNMENT: u64 = 16;

pub fn prepare_for_amdgpu(
    module: &mut Module<'_>,
    machine: &Machine,
    arch: Arch,
    warp_size: u32,
) -> Result<(), llvm::Error> {
    // Workaround(dropped-masks): the masks go with a 24-bit product, which then becomes a 32-bit one.
    llvm::set_flags(&["-amdgpu-codegenprepare-mul24=false"])?;
    let is_unscaled = UNSCALED_STACKS.iter().any(|prefix| arch.name.starts_with(prefix));
    module.edit(|ir| {
        for function in ir.definitions() {
            lower_growing_stack(ir, function, if is_unscaled { warp_size.into() } else { 1 });
        }
        drop_spent_assembly(ir);
        if arch.name.starts_with("gfx11") {
            copy_signs_as_bits(ir);
        }
    });
    place_shared_variables(module, machine)?;
    module.edit(|ir| waits::keep(ir, arch));
    Ok(())
}

/// Workaround(assembly-as-call): the pass takes assembly for a call through a pointer. It then gives the kernel
/// the shared memory of every function whose address is taken, so it has to come before the waits.
fn place_shared_variables(module: &mut Module<'_>, machine: &Machine) -> Result<(), llvm::Error> {
    machine.run_passes(module, "amdgpu-lower-module-lds")?;
    module.edit(drop_unplaced_variables);
    // This pass is only for named barriers, and has no work left.
    llvm::set_flags(&["-amdgpu-enable-lower-exec-sync=false"])
}

/// Only a function that no kernel can call uses a variable that got no place. The back end would make
/// it trap too, but with a warning that the program's author can do nothing about.
fn drop_unplaced_variables(ir: Editor<'_>) {
    let shared = Family::Amdgpu.capabilities().address_spaces.shared;
    let is_unplaced = |it: &Value| {
        it.ty().address_space() == Some(shared)
            && !it.is_declaration()
            && ir.metadata_number(*it, "absolute_symbol").is_none()
    };
    let mut trapping = HashSet::new();
    for variable in ir.variables().into_iter().filter(is_unplaced) {
        let users = variable.users().into_iter();
        for user in users.filter(|it| it.is_instruction() && !it.function().is_kernel()) {
            if trapping.insert(user.function()) {
                ir.at_start(user.function()).call("llvm.trap", ir.void(), &[]);
            }
            ir.replace_in(user, variable, variable.ty().undefined());
        }
    }
}

/// Whether it is one of the two kinds that we put in: empty, or only a wait.
pub(super) fn is_own_assembly(call: Value<'_>) -> bool {
    let text = call.called().and_then(Value::assembly);
    text.is_some_and(|it| it.is_empty() || it.ends_with(abi::entry::WAIT_NOTE))
}

/// The empty kind was for the optimizer, and the runtime's waits are made again where they are needed.
fn drop_spent_assembly(ir: Editor<'_>) {
    for call in ir.definitions().into_iter().flat_map(Function::instructions) {
        if is_own_assembly(call) && call.arguments().is_empty() && call.users().is_empty() {
            ir.erase(call);
        }
    }
}

/// Workaround(growing-stack): for an `alloca` of run-time size the back end takes the stack pointer
/// for a lane's address, and for `stacksave` it takes it to count all lanes' bytes. Each
/// architecture makes one of the two wrong. So `stacksave` and `stackrestore` do all the work here,
/// and one of their units is `unit` bytes.
fn lower_growing_stack<'m>(ir: Editor<'m>, function: Function<'m>, unit: u64) {
    let grows = |it: &Value| {
        it.is(Opcode::Alloca) && (!it.operand(0).is_constant() || it.block() != function.entry())
    };
    let (instructions, word) = (function.instructions(), ir.int(32));
    if !instructions.iter().any(|it| grows(it) || it.is_call_to(SAVE)) {
        return;
    }
    let stack = ir.pointer_in(5);
    let moved = |at: &Builder<'m>, from: Value<'m>, to: Value<'m>| {
        let distance = at.binary(Opcode::Sub, to, at.to_integer(from, word));
        at.element(ir.int(8), from, distance)
    };
    let round_up = |at: &Builder<'m>, value: Value<'m>, to: u64| {
        let raised = at.binary(Opcode::Add, value, word.constant(to - 1));
        at.binary(Opcode::And, raised, word.constant(to.wrapping_neg() as u32 as u64))
    };

    // One such `alloca` stays, to give the function a frame pointer and its kernels a dynamic stack.
    // Its room is given back at once, down to the next whole unit.
    let at = ir.at_start(function);
    let saved = at.call(SAVE, stack, &[]);
    let count = at.to_integer(saved, word);
    let marker = at.alloca(ir.int(8));
    ir.set_operand(marker, 0, count);
    let zero = at.binary(Opcode::LShr, at.to_integer(marker, word), word.constant(31));
    let step = at.binary(Opcode::Add, zero, word.constant(u64::from(unit > 1)));
    at.call(RESTORE, ir.void(), &[at.element(ir.int(8), saved, step)]);

    for alloca in instructions.into_iter().filter(grows) {
        let (at, each) = (ir.before(alloca), word.constant(ir.size_of(alloca.allocated_type())));
        let bytes = at.binary(Opcode::Mul, at.resize(alloca.operand(0), word), each);
        let most = at.call("llvm.amdgcn.wave.reduce.umax.i32", word, &[bytes, word.zero()]);
        let saved = at.call(SAVE, stack, &[]);
        let top = at.binary(Opcode::Mul, at.to_integer(saved, word), word.constant(unit));
        let start = round_up(&at, top, alloca.alignment());
        let end = round_up(&at, at.binary(Opcode::Add, start, most), unit.max(STACK_ALIGNMENT));
        let end = at.binary(Opcode::UDiv, end, word.constant(unit));
        at.call(RESTORE, ir.void(), &[moved(&at, saved, end)]);
        ir.replace(alloca, moved(&at, saved, start));
    }
}

/// Workaround(lost-sign): gfx11's back end can lose the sign of a half's `copysign`, if that is a
/// choice which all lanes make alike.
fn copy_signs_as_bits(ir: Editor<'_>) {
    for call in ir.calls_to("llvm.copysign.f16") {
        let (at, short) = (ir.before(call), ir.int(16));
        let [magnitude, sign] = [(0, 0x7fff), (1, 0x8000)].map(|(index, mask)| {
            at.binary(Opcode::And, at.bitcast(call.operand(index), short), short.constant(mask))
        });
        ir.replace(call, at.bitcast(at.binary(Opcode::Or, magnitude, sign), call.ty()));
    }
}
