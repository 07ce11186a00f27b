//! What a module defines, and how large each part is.

use serde::{Deserialize, Serialize};

use crate::{ir::Value, module::Module};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inventory {
    pub functions: Vec<FunctionSize>,
    /// Those that are not constant.
    pub variables: Vec<VariableSize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FunctionSize {
    pub name: String,
    pub exported: bool,
    pub instructions: u64,
    /// Those that make or use a vector.
    pub vector_instructions: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VariableSize {
    pub name: String,
    pub bytes: u64,
    pub address_space: u32,
}

impl Module<'_> {
    pub fn inventory(&self) -> Inventory {
        let ir = self.ir();
        let functions = ir.definitions().into_iter().map(|function| {
            let steps = function.instructions();
            let has_vector = |step: &&Value<'_>| {
                step.operands().iter().chain([*step]).any(|value| value.ty().lane().is_some())
            };
            FunctionSize {
                name: function.name(),
                exported: !function.is_local(),
                instructions: steps.len() as u64,
                vector_instructions: steps.iter().filter(has_vector).count() as u64,
            }
        });
        let state = ir.variables().into_iter().filter(|variable| {
            !variable.is_constant_variable()
                && !variable.is_declaration()
                && !variable.is_reserved()
        });
        let variables = state.map(|variable| VariableSize {
            name: variable.name(),
            bytes: ir.size_of(variable.value_type()),
            address_space: variable.ty().address_space().unwrap_or(0),
        });
        Inventory { functions: functions.collect(), variables: variables.collect() }
    }
}
