//! What a module needs from others, and what it shows them.

use std::collections::{BTreeMap, BTreeSet};

use llvm::{
    Module,
    ir::{Ir, Linkage, Value, Visibility},
};
use targets::Family;

fn symbols(ir: Ir<'_>) -> impl Iterator<Item = Value<'_>> {
    ir.globals().into_iter().filter(|symbol| !symbol.is_reserved())
}

fn external_definitions(ir: Ir<'_>) -> impl Iterator<Item = Value<'_>> {
    symbols(ir).filter(|symbol| !symbol.is_declaration() && !symbol.is_local())
}

fn is_in_shared_memory(symbol: Value<'_>, family: Family) -> bool {
    symbol.ty().address_space() == Some(family.capabilities().address_spaces.shared)
}

/// The values of a string attribute, such as `target-cpu`, on the functions defined here.
pub fn attribute_values(module: &Module<'_>, key: &str) -> BTreeSet<String> {
    let values = module.ir().definitions().into_iter().filter_map(|it| it.string_attribute(key));
    values.filter(|value| !value.is_empty()).collect()
}

/// The names that other modules can refer to.
pub fn provided(module: &Module<'_>) -> BTreeSet<String> {
    external_definitions(module.ir()).map(Value::name).collect()
}

/// Each symbol that has to be defined elsewhere, with the functions and variables that use it.
pub fn required(module: &Module<'_>, family: Family) -> BTreeMap<String, BTreeSet<String>> {
    // External shared memory is the part that is sized at launch.
    let required = symbols(module.ir()).filter(|&symbol| {
        symbol.is_declaration()
            && symbol.linkage() != Linkage::ExternalWeak
            && !is_in_shared_memory(symbol, family)
    });
    let users =
        |symbol: Value<'_>| BTreeSet::from_iter(symbol.referrers().into_iter().map(Value::name));
    required.map(|it| (it.name(), users(it))).filter(|(_, by)| !by.is_empty()).collect()
}

/// Makes every definition local, except those that `keep` chooses by name.
pub fn internalize_except(module: &mut Module<'_>, keep: impl Fn(&str) -> bool) {
    module.edit(|ir| {
        external_definitions(*ir).filter(|it| !keep(&it.name())).for_each(|it| ir.internalize(it));
    });
}

/// Makes every definition local but `keep` and those that the host can look up by name.
pub fn internalize_program(module: &mut Module<'_>, family: Family, keep: &BTreeSet<String>) {
    module.edit(|ir| {
        for symbol in external_definitions(*ir) {
            let is_inline_copy =
                symbol.linkage() == Linkage::LinkOnceODR && !symbol.has_significant_address();
            let is_visible = symbol.visibility() != Visibility::Hidden
                && !is_inline_copy
                && !is_in_shared_memory(symbol, family);
            let is_kernel = symbol.as_function().is_some_and(|function| function.is_kernel());
            match symbol.linkage() {
                Linkage::AvailableExternally => {}
                _ if !(is_kernel || is_visible || keep.contains(&symbol.name())) => {
                    ir.internalize(symbol)
                }
                // Or it would be dropped if device code does not use it.
                Linkage::LinkOnceODR => ir.set_linkage(symbol, Linkage::WeakODR),
                Linkage::LinkOnceAny => ir.set_linkage(symbol, Linkage::WeakAny),
                _ => {}
            }
        }
    });
}

/// Sets how other modules see each definition that is not local, where `choice` says.
pub fn publish(module: &mut Module<'_>, choice: impl Fn(&str) -> Option<(Linkage, Visibility)>) {
    module.edit(|ir| {
        for symbol in external_definitions(*ir) {
            if let Some((linkage, visibility)) = choice(&symbol.name()) {
                ir.set_linkage(symbol, linkage);
                ir.set_visibility(symbol, visibility);
            }
        }
    });
}

/// Lets the definitions in `other` win over those of `module` when the two are linked.
pub fn yield_to(module: &mut Module<'_>, other: &Module<'_>) {
    let theirs = provided(other);
    module.edit(|ir| {
        for symbol in external_definitions(*ir).filter(|it| theirs.contains(&it.name())) {
            ir.set_linkage(symbol, Linkage::WeakAny);
        }
    });
}
