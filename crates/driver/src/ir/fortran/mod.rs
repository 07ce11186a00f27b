//! Brings flang's code to the form that clang's has when it reaches the link stage.

mod calls;
pub mod debug_units;

use llvm::{
    Context, Error, Machine, Module,
    ir::{Editor, Function, Linkage, Opcode, Slot, Visibility},
};
use rewrite::flang;
use targets::Family;

use super::{DEFERRED, shield};

/// If flang made `module`, marks its functions for the rewrites, and hides what the host has no use for.
pub fn adopt<'c>(
    context: &'c Context,
    mut module: Module<'c>,
    family: Family,
) -> Result<Module<'c>, Error> {
    if !module.producers().first().is_some_and(|it| it.contains("flang")) {
        return Ok(module);
    }
    if family == Family::Nvptx && module.has_debug_information() {
        module = context
            .parse(&module.name(), debug_units::as_clang_has_it(&module.text()).as_bytes())?;
    }
    if family == Family::Nvptx {
        calls::follow_convention(&mut module);
    }
    module.edit(|ir| {
        for function in ir.definitions() {
            [flang::MARK, DEFERRED]
                .iter()
                .for_each(|key| ir.set_string_attribute(function, key, ""));
            if !function.is_kernel() && !function.is_local() {
                ir.set_visibility(*function, Visibility::Hidden);
            }
        }
        // A procedure can have hundreds of temporaries. With the heap's code inlined for each,
        // OpenMPOpt would take minutes over it.
        for call in ["malloc", "free"].into_iter().flat_map(|name| ir.calls_to(name)) {
            ir.add_attribute(call, Slot::Whole, "noinline");
        }
        for variable in ir.variables() {
            // Literals and the descriptions of types. PTX cannot even spell the name of a lock.
            if matches!(variable.linkage(), Linkage::LinkOnceAny | Linkage::LinkOnceODR)
                || variable.name().starts_with(".gomp_critical_user_")
            {
                ir.set_visibility(variable, Visibility::Hidden);
            }
        }
    });
    Ok(module)
}

/// Inlines the functions that flang made of constructs, and takes apart the structs in which it passed
/// them their variables. clang's code stays as it is, since the rewrites know it in that form.
pub fn inline_constructs(module: &mut Module<'_>, machine: &Machine) -> Result<(), Error> {
    if flang::functions(module.ir()).is_empty() {
        return Ok(());
    }
    module.edit(|ir| {
        for function in flang::functions(*ir) {
            gather_variables(ir, function);
            let is_called = function.only_user().is_some_and(|it| it.callee() == Some(function));
            if flang::is_outlined(function) && is_called {
                ir.add_attribute(*function, Slot::Whole, "alwaysinline");
            }
        }
    });
    shield::run_around(module, machine, "always-inline,function(sroa<preserve-cfg>)", |function| {
        !flang::is_fortran(function) || flang::is_reduction_helper(function)
    })
}

/// flang makes some variables where they are first used, so in a loop the stack would grow.
fn gather_variables<'m>(ir: Editor<'m>, function: Function<'m>) {
    for variable in function.instructions().into_iter().rev() {
        if variable.is(Opcode::Alloca)
            && variable.operand(0).is_constant()
            && variable != function.entry().first()
        {
            ir.at_start(function).take(variable);
        }
    }
}
