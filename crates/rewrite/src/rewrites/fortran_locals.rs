//! flang keeps every local variable on the stack, where no other thread can read it. In the sequential
//! part of a generic kernel, each that a parallel region may reach is moved to memory that the team shares.
//! An automatic array goes to the heap.

use llvm::ir::{Editor, Function, Opcode, Value};

use crate::{
    analysis::{Action, CallGraph, Dominators, Loops, PointerUses},
    flang,
    openmp::{
        calls::{Parallel, TargetInit},
        contexts::SequentialCode,
        locals,
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "fortran-locals",
    summary: "Move the Fortran locals that a parallel region may reach off the main thread's stack.",
    without: "The region's threads read and write their own stacks in the place of those variables.",
    phase: Phase::AsCompiled,
    run,
};

const REFUSAL: &str = "a parallel region may use a variable that flang 22 puts where only the team's \
    main thread can reach it; give it a fixed size, or make it allocatable";

fn run(pass: &mut Pass<'_, '_>) {
    let (ir, graph) = (pass.ir, CallGraph::of(*pass.ir));
    let sequential = SequentialCode::of(*ir, &graph);
    let has_regions = |function| {
        graph.reachable_from(function).into_iter().any(|it| !Parallel::all_in(it).is_empty())
    };
    let mut functions = flang::functions(*ir);
    functions.retain(|&it| sequential.generic.contains(&it) && has_regions(it));
    let variables =
        functions.iter().flat_map(|it| it.instructions()).filter(|it| it.is(Opcode::Alloca));
    let variables = Vec::from_iter(variables.filter(|&variable| {
        let uses = PointerUses::of(*ir, variable, &|_| false);
        uses.in_regions().next().is_some() || uses.any(Action::Escape)
    }));
    for function in functions {
        let own = Vec::from_iter(
            variables.iter().copied().filter(|it| it.is_instruction() && it.function() == function),
        );
        if let Some(&first) = own.first() {
            pass.attempt(first, |_| {
                require(own.iter().all(|&it| is_movable(ir, it)), Reason::refusal(REFUSAL))?;
                start_with_the_runtime(ir, function);
                own.iter().for_each(|&variable| move_off_stack(ir, variable));
                Ok(())
            });
        }
    }
}

fn is_movable<'m>(ir: Editor<'m>, variable: Value<'m>) -> bool {
    let function = variable.function();
    let is_made_once = || {
        let dominators = Dominators::of(function);
        Loops::of(function).around(variable.block()).is_none()
            && locals::ends_of_code(function).iter().all(|&end| dominators.precedes(variable, end))
    };
    can_be_flat(ir, variable) && (ir.object_size(variable).is_some() || is_made_once())
}

/// Whether its uses could take an address that can point anywhere.
fn can_be_flat<'m>(ir: Editor<'m>, address: Value<'m>) -> bool {
    address.ty() == ir.pointer()
        || address.users().into_iter().all(|user| match user.opcode() {
            Some(Opcode::AddrSpaceCast | Opcode::Load) => true,
            Some(Opcode::Store) => user.operand(0) != address,
            Some(Opcode::GetElementPtr) => {
                ir.place(user).base == ir.place(address).base && can_be_flat(ir, user)
            }
            _ => user.is_lifetime_marker() || memory_operation(user).is_some(),
        })
}

fn memory_operation(call: Value<'_>) -> Option<&'static str> {
    let name = call.callee()?.name();
    ["llvm.memcpy", "llvm.memmove", "llvm.memset"].into_iter().find(|it| name.starts_with(it))
}

/// flang stores a kernel's arguments before the call that picks the main thread.
fn start_with_the_runtime<'m>(ir: Editor<'m>, function: Function<'m>) {
    let Some(init) = TargetInit::only_in(function) else { return };
    let start = locals::start_of_code(function);
    let earlier = init.call.block().instructions().into_iter().take_while(|&it| it != init.call);
    earlier.filter(|it| !it.is(Opcode::Alloca)).for_each(|it| ir.before(start).take(it));
}

fn move_off_stack<'m>(ir: Editor<'m>, variable: Value<'m>) {
    let function = variable.function();
    let ends = locals::ends_of_code(function).into_iter();
    let block = if let Some(bytes) = ir.object_size(variable) {
        let start = locals::start_of_code(function);
        locals::allocate_shared_until(ir, start, ends, bytes.max(1), variable.alignment())
    } else {
        let (builder, wide) = (ir.before(variable), ir.int(64));
        let each = wide.constant(ir.size_of(variable.allocated_type()));
        let bytes = builder.no_wrap(Opcode::Mul, builder.resize(variable.operand(0), wide), each);
        let block = builder.call("malloc", ir.pointer(), &[bytes]);
        ends.for_each(|end| _ = ir.before(end).call("free", ir.void(), &[block]));
        block
    };
    replace(ir, variable, block);
}

/// Gives the users of `old` the flat address `new`, and erases it.
fn replace<'m>(ir: Editor<'m>, old: Value<'m>, new: Value<'m>) {
    old.users().into_iter().filter(|it| it.is_lifetime_marker()).for_each(|it| ir.erase(it));
    if old.ty() == ir.pointer() {
        return ir.replace(old, new);
    }
    while let Some(&user) = old.users().first() {
        let builder = ir.before(user);
        match (user.opcode(), memory_operation(user)) {
            (Some(Opcode::AddrSpaceCast), _) => replace(ir, user, new),
            (Some(Opcode::GetElementPtr), _) => {
                let step =
                    ir.int(64).constant((ir.place(user).offset - ir.place(old).offset) as u64);
                replace(ir, user, builder.element(ir.int(8), new, step));
            }
            (_, Some(operation)) => {
                let mut arguments = user.arguments();
                let addresses = if operation == "llvm.memset" { 1 } else { 2 };
                for it in &mut arguments[..addresses] {
                    *it = if *it == old { new } else { builder.flatten(*it) };
                }
                let name = format!("{operation}{}.{}", ".p0".repeat(addresses), arguments[2].ty());
                builder.call(&name, ir.void(), &arguments);
                ir.erase(user);
            }
            _ => ir.set_address(user, new),
        }
    }
    ir.erase(old);
}
