//! Gives a front end's IR the properties that GPU code needs and Rust cannot express.

use llvm::{
    Module,
    ir::{Editor, Function, Opcode, Slot},
};
use targets::Family;

const TEAM_STATE_SECTION: &str = "devicertl.team_state";
const NOINLINE_SECTION: &str = "devicertl.noinline";
const NEVERINLINE_SECTION: &str = "devicertl.neverinline";
const ALWAYSINLINE_SECTION: &str = "devicertl.alwaysinline";

/// A function that has one of these is not inlined into a caller with another value for it, or
/// hands it on to the caller.
const INLINING_OBSTACLES: [&str; 6] =
    ["target-cpu", "target-features", "tune-cpu", "probe-stack", "frame-pointer", "no-builtins"];

const INLINING: [&str; 3] = ["noinline", "alwaysinline", "inlinehint"];

/// Lowers the runtime's sources. It has to come before any pass, since a pass that does not know
/// that a function is convergent may duplicate a barrier.
pub fn runtime(module: &mut Module<'_>, family: Family) {
    module.relocate_section(TEAM_STATE_SECTION, family.capabilities().address_spaces.shared);
    module.edit(|ir| {
        for function in ir.functions().into_iter().filter(|function| !function.is_reserved()) {
            ir.add_attribute(*function, Slot::Whole, "convergent");
            INLINING_OBSTACLES.iter().for_each(|key| ir.remove_string_attribute(function, key));
            match function.section().as_str() {
                NOINLINE_SECTION => force_inlining(ir, function, "noinline"),
                NEVERINLINE_SECTION => {
                    force_inlining(ir, function, "noinline");
                    // OpenMPOpt takes `noinline` off the runtime's functions, but leaves this.
                    ir.set_string_attribute(function, "function-inline-cost", "1000000000");
                }
                ALWAYSINLINE_SECTION => force_inlining(ir, function, "alwaysinline"),
                _ => {}
            }
            // A direct call is convergent through its callee.
            let calls = function.instructions().into_iter().filter(|step| step.is(Opcode::Call));
            for call in calls.filter(|call| call.callee().is_none()) {
                ir.add_attribute(call, Slot::Whole, "convergent");
            }
        }
    });
}

/// Prepares rustc's output for being linked with other sources.
pub fn rust(module: &mut Module<'_>) {
    module.edit(|ir| {
        for global in ir.globals() {
            // No other source can name a mangled symbol, and LLVM does more with a local one.
            if global.name().starts_with("_R") && !global.is_declaration() {
                ir.internalize(global);
            }
        }
        // rustc copies inlining attributes to calls, where they would outlive a change to the callee.
        for call in ir.functions().into_iter().flat_map(Function::calls) {
            INLINING.iter().for_each(|attribute| ir.remove_attribute(call, Slot::Whole, attribute));
        }
    });
}

/// Puts `attribute` in the place of the section that asked for it.
fn force_inlining<'m>(ir: Editor<'m>, function: Function<'m>, attribute: &str) {
    ir.set_section(*function, "");
    INLINING.iter().for_each(|other| ir.remove_attribute(*function, Slot::Whole, other));
    ir.add_attribute(*function, Slot::Whole, attribute);
}
