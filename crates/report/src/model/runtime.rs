//! What a runtime build holds, and what is left of it in a kernel.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A function or variable of the runtime that optimization did not remove.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RuntimeSymbol {
    pub kind: RuntimeSymbolKind,
    pub name: String,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuntimeSymbolKind {
    Shared,
    Global,
    Function,
    /// Supplied by the GPU's driver, such as NVIDIA's `malloc`.
    Import,
}

impl fmt::Display for RuntimeSymbol {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, bytes, kind } = self;
        match kind {
            RuntimeSymbolKind::Shared => write!(formatter, "{name} ({bytes} B of shared memory)"),
            RuntimeSymbolKind::Global => write!(formatter, "{name} ({bytes} B of global memory)"),
            RuntimeSymbolKind::Function => write!(formatter, "{name} ({bytes} B of code)"),
            RuntimeSymbolKind::Import => write!(formatter, "{name} (from the driver)"),
        }
    }
}

/// One target of a runtime build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuntimeModule {
    pub triple: String,
    pub bitcode_bytes: u64,
    pub functions: Vec<RuntimeFunction>,
    pub variables: Vec<RuntimeSymbol>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuntimeFunction {
    pub name: String,
    pub exported: bool,
    /// IR instructions.
    pub instructions: u64,
    /// Those among them that make or store a vector.
    pub vector_instructions: u64,
}

impl RuntimeModule {
    /// The module's headline figures, under the names that `compare` uses.
    pub fn totals(&self) -> [(&'static str, u64); 6] {
        let sum = |count: fn(&RuntimeFunction) -> u64| {
            self.functions.iter().map(count).fold(0, u64::saturating_add)
        };
        let bytes = |kind| {
            let variables = self.variables.iter().filter(|variable| variable.kind == kind);
            variables.map(|variable| variable.bytes).fold(0, u64::saturating_add)
        };
        [
            ("bitcode_bytes", self.bitcode_bytes),
            ("exports", sum(|function| function.exported.into())),
            ("instructions", sum(|function| function.instructions)),
            ("vector", sum(|function| function.vector_instructions)),
            ("shared_bytes", bytes(RuntimeSymbolKind::Shared)),
            ("global_bytes", bytes(RuntimeSymbolKind::Global)),
        ]
    }
}
