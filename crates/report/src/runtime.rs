//! The figures of one target of a runtime build.

use llvm::Inventory;
use targets::Family;

use crate::{RuntimeFunction, RuntimeModule, RuntimeSymbol, RuntimeSymbolKind, names::demangle};

impl RuntimeModule {
    pub fn new(family: Family, bitcode_bytes: u64, inventory: Inventory) -> Self {
        let functions = inventory.functions.into_iter().map(|function| RuntimeFunction {
            name: demangle(&function.name),
            exported: function.exported,
            instructions: function.instructions,
            vector_instructions: function.vector_instructions,
        });
        let shared = family.capabilities().address_spaces.shared;
        let variables = inventory.variables.into_iter().map(|variable| RuntimeSymbol {
            kind: if variable.address_space == shared {
                RuntimeSymbolKind::Shared
            } else {
                RuntimeSymbolKind::Global
            },
            name: demangle(&variable.name),
            bytes: variable.bytes,
        });
        let (mut functions, mut variables) = (Vec::from_iter(functions), Vec::from_iter(variables));
        functions.sort_by(|a, b| a.name.cmp(&b.name));
        variables.sort();
        Self { triple: family.triple().to_owned(), bitcode_bytes, functions, variables }
    }
}
