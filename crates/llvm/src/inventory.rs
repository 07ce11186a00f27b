//! What a module defines, and how large each part is.

use serde::{Deserialize, Serialize};

use crate::{
    Module,
    edit::{Ir, Value},
    runtime::SHARED_MEMORY,
};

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
    /// Whether each team has its own, in address space 3.
    pub shared: bool,
}

impl Module<'_> {
    pub fn inventory(&self) -> Inventory {
        let ir = Ir::new(self.raw());
        let defined = ir.functions().into_iter().filter(|function| !function.is_declaration());
        let functions = defined.map(|function| {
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
        let globals = self.raw().get_globals().zip(ir.variables());
        let state = globals.filter(|(global, variable)| {
            !global.is_constant() && !variable.is_declaration() && !variable.is_reserved()
        });
        let variables = state.map(|(_, variable)| VariableSize {
            name: variable.name(),
            bytes: ir.size_of(variable.value_type()),
            shared: variable.ty().address_space() == Some(SHARED_MEMORY),
        });
        Inventory { functions: functions.collect(), variables: variables.collect() }
    }
}
