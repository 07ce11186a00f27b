//! The checks that fail a build. Each is of something that would otherwise link without complaint.

use std::collections::BTreeMap;

use llvm::{Context, Module, Symbol};
use pipeline_config::{Settings, Stage};
use targets::Family;

pub use crate::error::Fault;
use crate::{
    Error, Result,
    exports::{ExportList, Role, Shape},
    ir::{audit, integers},
};

/// Turns any faults into an error.
pub fn refuse(faults: Vec<Fault>) -> Result<()> {
    if faults.is_empty() { Ok(()) } else { Err(Error::Verification(faults)) }
}

/// The functions that break the stage's `max-integer-bits`.
pub fn integers(module: &Module<'_>, settings: &Settings, stage: Stage) -> Vec<Fault> {
    let limit = settings.stage(stage).max_integer_bits;
    let wide = if limit == 0 { Vec::new() } else { integers::wider_than(module, limit) };
    let fault = |wide: integers::WideInteger| Fault::WideInteger {
        function: wide.function,
        bits: wide.bits,
        stage,
        limit,
    };
    wide.into_iter().map(fault).collect()
}

/// Everything that is wrong with a finished runtime.
pub fn runtime(
    context: &Context,
    module: &Module<'_>,
    family: Family,
    list: &ExportList,
    settings: &Settings,
) -> Result<Vec<Fault>> {
    let mut faults = symbols(context, module, list)?;
    faults.extend(audit::not_convergent(module).into_iter().map(|found| Fault::NotConvergent {
        function: found.function,
        operation: found.operation,
    }));
    let stages = [&settings.compile, &settings.optimize, &settings.export];
    if !stages.iter().any(|stage| stage.slp) {
        faults.extend(audit::vector_accesses_to_team_state(module, family).into_iter().map(
            |found| Fault::VectorAccess { function: found.function, variable: found.variable },
        ));
    }
    Ok(faults)
}

fn symbols(context: &Context, module: &Module<'_>, list: &ExportList) -> Result<Vec<Fault>> {
    let mut unlisted: BTreeMap<_, _> =
        module.symbols().into_iter().map(|symbol| (symbol.name.clone(), symbol)).collect();
    let mut faults = Vec::new();
    for (name, entry) in &list.0 {
        let (name, origin) = (name.clone(), entry.origin.clone());
        let is_defined = unlisted.get(&name).is_some_and(|symbol| symbol.is_defined);
        if entry.role == Role::Export && !is_defined {
            unlisted.remove(&name);
            faults.push(Fault::Missing { name, origin });
            continue;
        }
        // A defined import is a leak, and an undefined export that is in use is undefined.
        if is_defined == (entry.role == Role::Import) {
            continue;
        }
        let Some(Symbol { signature: found, .. }) = unlisted.remove(&name) else { continue };
        let expected = match &entry.shape {
            Shape::Function(text) => {
                let declared = context.declaration(&origin, text)?.symbols();
                declared.into_iter().map(|symbol| symbol.signature).collect()
            }
            Shape::Variable { address_space } => Symbol::variable_signature(*address_space),
            Shape::Any => continue,
        };
        if found != expected {
            faults.push(Fault::Signature { name, found, expected, origin });
        }
    }
    faults.extend(unlisted.into_values().filter_map(|symbol| match symbol.is_defined {
        true => Some(Fault::Leaked(symbol.name)),
        false => Some(Fault::Undefined { name: symbol.name, user: symbol.used_by? }),
    }));
    Ok(faults)
}
