//! Variables, their operators, and operands that keep the arithmetic exact.

use std::ops::RangeInclusive;

/// An index into the kernel's variables.
pub type VariableId = usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// More than one make a struct, with a declared reduction.
    pub fields: Vec<Field>,
    pub shape: Shape,
    /// What protects an update while the variable is shared. Without one there is no such update.
    pub guard: Option<Guard>,
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub scalar: Scalar,
    pub operator: Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Single,
    Array(u32),
    /// All of an array but an extra element at its start.
    Section(u32),
    /// An array that is named through a pointer.
    Pointer(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    Atomic,
    SeqCstAtomic,
    Critical,
    NamedCritical,
    Lock,
    NestLock,
    PolledLock,
}

/// A complex variable holds its value times 1 + 2i.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    ComplexF32,
    ComplexF64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Multiply,
    Min,
    Max,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    Assign,
    /// Three times the old value, plus the operand: the result shows the order of the updates.
    Chain,
}

/// How an operand follows from a key `k`.
#[derive(Clone, Copy)]
pub enum Operand {
    /// `(k % modulus - bias) * scale`
    Small { modulus: u32, bias: u32, scale: i64 },
    /// `k | 1`
    Odd,
    /// -1 if `k` is odd, or else 1
    Sign,
    /// `1 << k % bits`, or its complement
    Bit { bits: u32, is_inverted: bool },
    /// Whether `modulus` divides `k`, or the opposite
    Divides { modulus: u32, is_inverted: bool },
}

impl Variable {
    pub fn elements(&self) -> u32 {
        match self.shape {
            Shape::Single => 1,
            Shape::Array(length) | Shape::Section(length) | Shape::Pointer(length) => length,
        }
    }

    pub fn is_struct(&self) -> bool {
        self.fields.len() > 1
    }

    pub fn bytes(&self) -> u32 {
        let (mut end, mut alignment) = (0u32, 1);
        for Field { scalar, .. } in &self.fields {
            let own = scalar.bits() / if scalar.is_complex() { 16 } else { 8 };
            (end, alignment) = (end.next_multiple_of(own) + scalar.bits() / 8, alignment.max(own));
        }
        end.next_multiple_of(alignment) * self.elements()
    }

    /// Whether the order of its updates does not matter.
    pub fn commutes(&self) -> bool {
        self.fields.iter().all(|it| !matches!(it.operator, Operator::Assign | Operator::Chain))
    }

    /// What its lock's type and routines are named after.
    pub fn lock(&self) -> Option<&'static str> {
        match self.guard? {
            Guard::Lock | Guard::PolledLock => Some("lock"),
            Guard::NestLock => Some("nest_lock"),
            _ => None,
        }
    }

    pub fn has_lock(&self) -> bool {
        self.lock().is_some()
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.guard, Some(Guard::Atomic | Guard::SeqCstAtomic))
    }

    pub fn is_valid(&self) -> bool {
        self.fields.iter().all(|field| field.is_valid())
            && (self.guard.is_none() || self.commutes())
            && !(self.is_atomic() && self.fields.iter().any(|it| it.operator.is_logical()))
            && (self.is_local || !self.has_lock())
    }
}

impl Operator {
    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }
}

impl Field {
    pub fn is_valid(self) -> bool {
        use Operator::*;
        match self.operator {
            Add | Assign => true,
            // C multiplies two unsigned shorts as ints, which can overflow.
            Multiply => !self.scalar.is_complex() && self.scalar != Scalar::U16,
            Min | Max | LogicalAnd | LogicalOr => !self.scalar.is_complex(),
            And | Or | Xor => self.scalar.is_integer(),
            Chain => matches!(self.scalar, Scalar::U32 | Scalar::U64),
        }
    }

    pub fn operand(self) -> Operand {
        use Operator::*;
        let (scalar, operator) = (self.scalar, self.operator);
        // So that both halves of a 64-bit value matter.
        let scale = if scalar.is_integer() && scalar.bits() == 64 { (1 << 32) + 1 } else { 1 };
        match operator {
            Add if scalar == Scalar::F16 => Operand::Small { modulus: 3, bias: 0, scale },
            Add | Min | Max | Xor | Assign | Chain => {
                Operand::Small { modulus: 199, bias: 99, scale }
            }
            Multiply if scalar.is_unsigned() => Operand::Odd,
            Multiply => Operand::Sign,
            And | Or => Operand::Bit { bits: scalar.bits() - 1, is_inverted: operator == And },
            LogicalAnd | LogicalOr => {
                Operand::Divides { modulus: 61, is_inverted: operator == LogicalAnd }
            }
        }
    }

    /// A value that no operand is changed by combining with.
    pub fn identity(self) -> i128 {
        use Operator::*;
        match self.operator {
            Add | Or | Xor | LogicalOr | Assign | Chain => 0,
            Multiply | LogicalAnd => 1,
            And => self.scalar.wrap(-1),
            Min => *self.scalar.range().end(),
            Max => *self.scalar.range().start(),
        }
    }

    /// Where it can, this differs from the identity, so that losing or repeating it shows.
    pub fn initial(self) -> i128 {
        use Operator::*;
        match self.operator {
            And | Or | LogicalAnd | LogicalOr => self.identity(),
            Min => 90,
            Add | Multiply | Max | Xor | Assign | Chain => 3,
        }
    }
}

impl Scalar {
    pub const INTEGERS: [Self; 8] =
        [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::I64, Self::U64];

    pub fn bits(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 | Self::F16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 | Self::ComplexF32 => 64,
            Self::ComplexF64 => 128,
        }
    }

    pub fn is_integer(self) -> bool {
        Self::INTEGERS.contains(&self)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Self::ComplexF32 | Self::ComplexF64)
    }

    /// Whether a sum that leaves `range` is still defined, and the same in any order.
    pub fn wraps(self) -> bool {
        self.is_unsigned() || matches!(self, Self::I8 | Self::I16)
    }

    /// Integers that it holds exactly. The most negative one is left out, since it has no literal.
    pub fn range(self) -> RangeInclusive<i128> {
        let bits = match self {
            _ if self.is_unsigned() => return 0..=(1 << self.bits()) - 1,
            Self::F16 => 11,
            Self::F32 | Self::F64 | Self::ComplexF32 | Self::ComplexF64 => 22,
            _ => self.bits() - 1,
        };
        1 - (1 << bits)..=(1 << bits) - 1
    }

    /// `value` after conversion to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits();
        match self {
            _ if self.is_unsigned() => value & self.range().end(),
            _ if self.is_integer() => value << unused >> unused,
            _ => value,
        }
    }
}
