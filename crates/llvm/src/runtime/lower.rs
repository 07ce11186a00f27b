//! Gives a front end's IR the properties that GPU code needs and Rust cannot express.

use inkwell::llvm_sys::LLVMLinkage;

use super::SHARED_MEMORY;
use crate::{
    Module,
    edit::{Ir, Value, WHOLE},
};

const TEAM_STATE_SECTION: &str = "devicertl.team_state";
const NOINLINE_SECTION: &str = "devicertl.noinline";
const NEVERINLINE_SECTION: &str = "devicertl.neverinline";
const ALWAYSINLINE_SECTION: &str = "devicertl.alwaysinline";

/// A function that has one of these is not inlined into a caller with another value for it, or
/// hands it on to the caller.
const INLINING_OBSTACLES: [&str; 6] =
    ["target-cpu", "target-features", "tune-cpu", "probe-stack", "frame-pointer", "no-builtins"];

impl Module<'_> {
    /// Lowers one source of the runtime. It has to come before any pass, since a pass that does not
    /// know that a function is convergent may duplicate a barrier.
    pub fn lower(&self) {
        let ir = Ir::new(self.raw());
        for variable in ir.variables() {
            if variable.leave_section(TEAM_STATE_SECTION) {
                ir.relocate(variable, SHARED_MEMORY);
            }
        }
        for function in ir.functions().into_iter().filter(|function| !function.is_reserved()) {
            function.add_attribute("convergent");
            INLINING_OBSTACLES.iter().for_each(|key| function.remove_string_attribute(key));
            if function.leave_section(NOINLINE_SECTION) {
                force_inlining(function, "noinline");
            } else if function.leave_section(NEVERINLINE_SECTION) {
                force_inlining(function, "noinline");
                // OpenMPOpt takes `noinline` off the runtime's functions, but leaves this.
                function.set_string_attribute("function-inline-cost", "1000000000");
            } else if function.leave_section(ALWAYSINLINE_SECTION) {
                force_inlining(function, "alwaysinline");
            }
            // A direct call is convergent through its callee.
            let calls = function.instructions().into_iter().filter(|step| step.is_call());
            for call in calls.filter(|call| call.callee().is_none()) {
                call.add_attribute_at(WHOLE, "convergent");
            }
        }
    }

    /// Prepares rustc's output for being linked with other sources.
    pub fn lower_rust(&self) {
        let ir = Ir::new(self.raw());
        for global in ir.globals() {
            // No other source can name a mangled symbol, and LLVM does more with a local one.
            if global.name().starts_with("_R") && !global.is_declaration() {
                global.internalize();
            }
        }
        // rustc copies inlining attributes to calls, where they would outlive a change to the callee.
        for call in ir.functions().into_iter().flat_map(Value::calls) {
            INLINING.iter().for_each(|attribute| call.remove_attribute(attribute));
        }
    }

    /// Lets the definitions in `other` win over this module's when the two are linked.
    pub fn yield_to(&self, other: &Module<'_>) {
        let theirs = other.symbols();
        for global in Ir::new(self.raw()).globals() {
            let name = global.name();
            let is_replaced = theirs.iter().any(|symbol| symbol.is_defined && symbol.name == name);
            if is_replaced && !global.is_declaration() && !global.is_local() {
                global.set_linkage(LLVMLinkage::LLVMWeakAnyLinkage);
            }
        }
    }
}

const INLINING: [&str; 3] = ["noinline", "alwaysinline", "inlinehint"];

fn force_inlining(function: Value<'_>, attribute: &str) {
    INLINING.iter().for_each(|other| function.remove_attribute(other));
    function.add_attribute(attribute);
}
