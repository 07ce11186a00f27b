//! What the interpreter lacks.

use crate::{
    arithmetic::Operator,
    fault::{Fault, FaultKind},
};

pub type Decoded<T> = Result<T, Unsupported>;

/// A text is a name, or what LLVM prints.
#[derive(Debug, thiserror::Error)]
pub enum Unsupported {
    #[error("`{0}`")]
    Instruction(String),
    #[error("`{0}`")]
    Operator(Operator),
    #[error("`{0}` on {1} bits")]
    WideOperator(Operator, u32),
    #[error("this instruction on a value of more than 64 bits")]
    WideOperand,
    #[error("an index of more than 64 bits")]
    WideIndex,
    #[error("a value used before its definition")]
    UseBeforeDefinition,
    #[error("an incomplete phi")]
    IncompletePhi,

    #[error("`{0}`")]
    Intrinsic(String),
    #[error("the inline assembly {0:?}")]
    InlineAssembly(String),
    /// Its decoder's caller turns this into one of the two above.
    #[error("this form of the call")]
    Form,
    #[error("`{0}`, which the program does not define")]
    UndefinedCallee(String),
    /// The same, reached through a pointer.
    #[error("a call to `{0}`, which has no definition")]
    Declaration(String),
    #[error("a call to nothing")]
    NoCallee,
    #[error("`__nvvm_reflect` of a variable")]
    ReflectOfVariable,

    #[error("the type `{0}`")]
    Type(String),
    #[error("arithmetic on a structure")]
    ArithmeticOnStructure,
    #[error("a value of {0} bytes or more")]
    LargeValue(u64),
    #[error("a vector of odd-sized elements in memory")]
    PackedVector,

    #[error("the constant `{0}`")]
    Constant(String),
    #[error("the constant expression {0}")]
    ConstantExpression(String),
    #[error("a constant expression on vectors or wide integers")]
    WideConstantExpression,
    #[error("a constant made of variables")]
    VariableInConstant,
    #[error("the undefined variable `{0}`")]
    UndefinedVariable(String),
}

impl Unsupported {
    #[cold]
    pub(super) fn fault(&self) -> Box<Fault> {
        let detail = match self {
            Self::Declaration(_) => self.to_string(),
            _ => format!("the simulator does not implement {self}"),
        };
        Fault::new(FaultKind::Unsupported, detail)
    }
}
