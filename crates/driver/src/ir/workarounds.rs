//! Repairs to what LLVM's passes conclude. `docs/llvm-workarounds.md` lists them with their tests.

use abi::entry::AllocShared;
use llvm::{
    Module,
    ir::{Function, Opcode, Slot, Value},
};
use rewrite::analysis::CallGraph;
use targets::Family;

/// Workaround(argument-memory): when every caller passes one global, OpenMPOpt puts it in place of
/// the argument. It goes on believing that the function touches only its arguments' memory, and so
/// deletes the calls. So each function is said to do to any memory what it does to that.
pub fn widen_argument_effects(module: &mut Module<'_>) {
    // `memory` has two bits for each kind: argument, inaccessible, errno and other memory.
    const OTHER_MEMORY_SHIFT: u32 = 6;
    module.edit(|ir| {
        for function in ir.definitions() {
            for value in function.calls().into_iter().chain([*function]) {
                if let Some(effects) = value.attribute_number(Slot::Whole, "memory") {
                    let effects = effects | (effects & 0b11) << OTHER_MEMORY_SHIFT;
                    ir.set_attribute_number(value, Slot::Whole, "memory", effects);
                }
            }
        }
    });
}

/// Workaround(invariant-loads): the Attributor marks loads as invariant that are not, such as those
/// through a pointer that was itself loaded. Later passes then move them past the stores that they
/// depend on.
pub fn forget_invariant_loads(module: &mut Module<'_>, family: Family) {
    let constant_memory = Some(family.capabilities().address_spaces.constant);
    module.edit(|ir| {
        let instructions = ir.functions().into_iter().flat_map(|function| function.instructions());
        for load in instructions.filter(|it| it.is(Opcode::Load)) {
            if load.operand(0).ty().address_space() != constant_memory {
                ir.remove_metadata(load, "invariant.load");
            }
        }
    });
}

/// Workaround(split-arguments): the Attributor passes a struct's bytes one by one in the place of its
/// address. It claims the struct's alignment for each, orders them by chance, and sometimes crashes.
pub fn may_have_arguments_split(function: Function<'_>) -> bool {
    function.is_local()
        && (0..function.parameters().len()).any(|index| {
            ["noalias", "readonly"]
                .iter()
                .all(|name| function.has_attribute(Slot::Parameter(index), name))
        })
}

/// Workaround(tail-call-sees-stack): OpenMPOpt moves a block to the stack, and leaves `tail` on the
/// calls that are given it. That mark says that they touch nothing on the caller's stack.
pub fn forbid_tail_calls_beside_blocks(module: &mut Module<'_>) {
    let allocators = [AllocShared::NAME, "malloc", "calloc", "aligned_alloc"];
    module.edit(|ir| {
        let is_pointer = |value: &Value| value.ty().address_space().is_some();
        let allocates = |it: &Value| allocators.iter().any(|name| it.is_call_to(name));
        for function in ir.definitions() {
            let mut calls = function.instructions();
            calls.retain(|it| it.is(Opcode::Call));
            if !calls.iter().any(allocates) {
                continue;
            }
            // The attribute also covers the calls that inlining brings in.
            ir.set_string_attribute(function, "disable-tail-calls", "true");
            for call in calls.into_iter().filter(|call| call.arguments().iter().any(is_pointer)) {
                ir.forbid_tail_call(call);
            }
        }
    });
}

/// Workaround(false-norecurse): OpenMPOpt can make a function call itself after it has been marked
/// `norecurse`. AMDGPU's back end then saves none of its registers across that call.
pub fn admit_recursion(module: &mut Module<'_>) {
    module.edit(|ir| {
        for function in CallGraph::of(*ir).recursive() {
            for value in function.calls().into_iter().chain([*function]) {
                ir.remove_attribute(value, Slot::Whole, "norecurse");
            }
        }
    });
}

/// Workaround(simulated-trap): where the back end expands a trap that is the last instruction of
/// its block, it skips the rest of the function, and leaves pseudo-instructions there. So each trap
/// gets an instruction after it, which only a wave with no active lane can reach.
pub fn follow_traps(module: &mut Module<'_>) {
    module.edit(|ir| {
        for name in ["llvm.trap", "llvm.ubsantrap"] {
            for call in ir.calls_to(name) {
                let Some(next) = call.next() else { continue };
                ir.before(next).call("llvm.amdgcn.endpgm", ir.void(), &[]);
                // Or the back end's own passes would delete that instruction again.
                for value in [call].into_iter().chain(call.called()) {
                    ir.remove_attribute(value, Slot::Whole, "noreturn");
                }
            }
        }
    });
}

/// With [`follow_traps`], the runtime's traps need no function to themselves.
pub fn inline_traps(module: &mut Module<'_>) {
    module.edit(|ir| {
        if let Some(trap) = ir.function("__devicertl_trap_apart") {
            ir.remove_attribute(*trap, Slot::Whole, "noinline");
            ir.add_attribute(*trap, Slot::Whole, "alwaysinline");
        }
    });
}

/// Workaround(exchange-on-stack): NVPTX's back end makes plain accesses of other atomics on a thread's own
/// stack, but for this one it emits an instruction that does not exist.
pub fn lower_exchanges_on_stack(module: &mut Module<'_>, family: Family) {
    let stack = Some(family.capabilities().address_spaces.private);
    module.edit(|ir| {
        let instructions = ir.definitions().into_iter().flat_map(Function::instructions);
        for exchange in instructions.filter(|it| it.is(Opcode::AtomicCmpXchg)) {
            let [address, expected, new] = [0, 1, 2].map(|index| exchange.operand(index));
            let parts = exchange.users();
            if address.ty().address_space() != stack
                || !parts.iter().all(|it| it.is(Opcode::ExtractValue))
            {
                continue;
            }
            let builder = ir.before(exchange);
            let old = builder.load(new.ty(), address);
            let is_expected = builder.equal(old, expected);
            builder.store(builder.select(is_expected, new, old), address);
            parts
                .into_iter()
                .for_each(|part| ir.replace(part, [old, is_expected][part.indices()[0]]));
            ir.erase(exchange);
        }
    });
}
