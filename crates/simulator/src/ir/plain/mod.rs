//! A module as plain owned data, with every size and offset already taken from its data layout.

mod constants;
mod instructions;
mod operators;
mod reader;

use std::{collections::HashMap, rc::Rc};

use crate::{
    arithmetic::{FloatFormat, Operator},
    device::{Atomicity, Ordering},
};

/// An index into [`Program::types`].
pub type TypeId = usize;

/// Everything that decides what a module does when it runs.
#[derive(Debug, Default)]
pub struct Program {
    pub types: Vec<Type>,
    pub constants: Vec<Constant>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub locations: Vec<Location>,
}

#[derive(Debug)]
pub struct Type {
    pub shape: Shape,
    /// The distance in bytes between two values in an array.
    pub size: u64,
    pub alignment: u64,
}

#[derive(Debug)]
pub enum Shape {
    Void,
    Integer {
        bits: u32,
    },
    Float(FloatFormat),
    Pointer {
        space: u32,
        bits: u32,
    },
    Vector {
        element: TypeId,
        length: usize,
    },
    Array {
        element: TypeId,
        length: usize,
    },
    /// Each field with its offset in bytes.
    Struct(Vec<(u64, TypeId)>),
    /// Any other type, as LLVM prints it.
    Other(String),
}

/// A value with its type.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub ty: TypeId,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// A function's values are numbered from its parameters on through its instructions.
    Local(usize),
    /// An index into [`Program::constants`].
    Constant(usize),
}

#[derive(Debug)]
pub enum Constant {
    /// All zero bits, which also stand for `undef` and `poison`.
    Zero,
    /// The value as it lies in memory.
    Bytes(Vec<u8>),
    Global(usize),
    Function(usize),
    Aggregate(Vec<Operand>),
    Expression(Instruction),
    InlineAssembly(String),
    /// Any other constant, as LLVM prints it.
    Other(String),
}

#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub ty: TypeId,
    pub space: u32,
    pub alignment: u64,
    pub is_constant: bool,
    pub initializer: Option<Operand>,
    /// Where `!absolute_symbol` puts it.
    pub fixed_address: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub is_kernel: bool,
    pub is_variadic: bool,
    /// Whether it promises OpenMPOpt that a whole team calls it together.
    pub is_aligned_barrier: bool,
    pub flushes_floats: bool,
    /// The constant of a kernel's `num_teams` clause.
    pub fixed_teams: Option<u64>,
    /// AMDGPU: the bytes of a kernel's shared memory that have fixed addresses.
    pub fixed_shared_bytes: u64,
    /// AMDGPU: the kernel's row in the table of shared variables.
    pub lds_kernel_id: u64,
    /// The names that debug information gives to its `alloca`s, by their numbers as values.
    pub variables: HashMap<usize, Rc<str>>,
    /// Empty for a declaration.
    pub blocks: Vec<Vec<Instruction>>,
}

#[derive(Debug)]
pub struct Parameter {
    pub ty: TypeId,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug)]
pub enum Passing {
    Direct,
    /// `byval`: a pointer to the callee's own copy.
    Copied {
        ty: TypeId,
        alignment: u64,
    },
    /// `byref`: a pointer to the argument where it lies.
    InPlace {
        ty: TypeId,
        alignment: u64,
    },
}

#[derive(Debug)]
pub struct Instruction {
    pub operation: Operation,
    pub ty: TypeId,
    /// The operands that are values, in LLVM's order. A call's last one is its callee.
    pub operands: Vec<Operand>,
    /// An index into [`Program::locations`].
    pub location: Option<usize>,
    /// Whether it has the runtime's mark, if those were asked for.
    pub is_runtime: bool,
}

/// Blocks are indices into [`Function::blocks`].
#[derive(Debug)]
pub enum Operation {
    /// One result for each element of its operands: `add`, `fneg`, `zext`, `icmp slt`.
    Elementwise(Operator),
    AddrSpaceCast,
    BitCast,
    Select,
    Freeze,
    Phi {
        blocks: Vec<usize>,
    },
    ElementPointer {
        source: TypeId,
    },
    Alloca {
        ty: TypeId,
        alignment: u64,
    },
    Load(Atomicity),
    Store(Atomicity),
    AtomicRmw(Operator, Atomicity),
    CompareExchange {
        success: Atomicity,
        failure: Ordering,
    },
    Fence(Atomicity),
    ExtractElement,
    InsertElement,
    ShuffleVector(Vec<Option<usize>>),
    ExtractValue(Vec<usize>),
    InsertValue(Vec<usize>),
    /// For a variadic call: how many arguments are fixed, and how each of the rest is passed.
    Call {
        passing: Vec<Passing>,
        fixed_arguments: Option<usize>,
    },
    /// With an operand, the first block is for true and the second for false.
    Branch(Vec<usize>),
    /// The default block, then one for each operand after the condition.
    Switch(Vec<usize>),
    Return,
    Unreachable,
    /// Any other instruction, as LLVM prints it.
    Other(String),
}

#[derive(Debug)]
pub struct Location {
    pub function: String,
    pub file: String,
    pub folder: String,
    pub line: u32,
    pub column: u32,
    pub inlined_at: Option<usize>,
}
