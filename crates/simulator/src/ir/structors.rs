//! Global constructors and destructors.

use targets::StructorKernels;

use super::plain::{
    Constant, Function, Instruction, Operand, Operation, Program, Shape, Type, Value,
};
use crate::device::memory::value_of;

/// Adds the kernels that run global constructors and destructors, as code generation does.
pub fn add_structor_kernels(program: &mut Program, names: &StructorKernels) {
    let ty = program.types.len();
    program.types.push(Type { shape: Shape::Void, size: 0, alignment: 1 });
    let lists =
        [("llvm.global_ctors", &names.init, false), ("llvm.global_dtors", &names.fini, true)];
    for (list, name, is_reversed) in lists {
        let mut callees = structors(program, list);
        if is_reversed {
            callees.reverse();
        }
        let instruction = |operation, operands| Instruction {
            operation,
            ty,
            operands,
            location: None,
            is_runtime: false,
        };
        let call = || Operation::Call { passing: Vec::new(), fixed_arguments: None };
        let mut block: Vec<_> =
            callees.into_iter().map(|each| instruction(call(), vec![each])).collect();
        block.push(instruction(Operation::Return, Vec::new()));
        // With no kernel of their own to go by, they get the largest kernel's shared memory.
        let fixed_shared_bytes = program.functions.iter().map(|each| each.fixed_shared_bytes).max();
        program.functions.push(Function {
            name: name.clone(),
            is_kernel: true,
            fixed_shared_bytes: fixed_shared_bytes.unwrap_or(0),
            blocks: vec![block],
            ..Function::default()
        });
    }
}

/// The functions of `llvm.global_ctors` or its like, in order of priority.
fn structors(program: &Program, list: &str) -> Vec<Operand> {
    let constant = |operand: Operand| match operand.value {
        Value::Constant(index) => program.constants.get(index),
        Value::Local(_) => None,
    };
    let parts = |operand| match constant(operand) {
        Some(Constant::Aggregate(parts)) => parts.as_slice(),
        _ => &[],
    };
    let list = program.globals.iter().find(|global| global.name == list);
    let entries = list.and_then(|list| list.initializer).map_or(&[][..], parts);
    let mut entries: Vec<_> =
        entries.iter().flat_map(|&entry| parts(entry).first_chunk()).collect();
    entries.sort_by_key(|[priority, _]| match constant(*priority) {
        Some(Constant::Bytes(bytes)) => value_of(bytes),
        _ => 0,
    });
    entries.into_iter().map(|&[_, function]| function).collect()
}
