//! What a module defines, and how large each part is.

use inkwell::{module::Linkage, targets::TargetData};
use serde::{Deserialize, Serialize};

use crate::{
    Module,
    ir::{self, Value},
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
        let defined = self.raw().get_functions().filter(|body| body.count_basic_blocks() > 0);
        let functions = defined.map(|function| {
            let has_vector =
                |step: &Value| step.operands().chain([*step]).any(|v| v.ty().is_vector());
            FunctionSize {
                name: Value::of(function).name(),
                exported: !matches!(function.get_linkage(), Linkage::Internal | Linkage::Private),
                instructions: ir::instructions(function).count() as u64,
                vector_instructions: ir::instructions(function).filter(has_vector).count() as u64,
            }
        });
        let layout = TargetData::create(&self.data_layout());
        let state = self.raw().get_globals().filter(|global| {
            !global.is_declaration()
                && !global.is_constant()
                && global.get_linkage() != Linkage::Appending
        });
        let variables = state.map(|global| VariableSize {
            name: Value::of(global).name(),
            bytes: layout.get_abi_size(&global.get_value_type()),
            shared: global.as_pointer_value().get_type().get_address_space() == 3.into(),
        });
        Inventory { functions: functions.collect(), variables: variables.collect() }
    }
}
