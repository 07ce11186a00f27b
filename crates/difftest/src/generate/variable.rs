//! Proposes variables.

use fastrand::Rng;

use super::{one_of, weighted};
use crate::{
    Language,
    tree::{Field, Guard, Operator, Scalar, Shape, Variable},
};

/// The variables that a kernel may use: results first, then locals.
pub fn pool(language: Language, rng: &mut Rng) -> Vec<Variable> {
    let results = weighted(rng, &[(5, 1), (4, 2), (1, 3)]);
    (0..results + 2).map(|index| valid_variable(language, rng, index >= results)).collect()
}

fn valid_variable(language: Language, rng: &mut Rng, is_local: bool) -> Variable {
    use Guard::*;
    let guards = [
        (4, Atomic),
        (1, SeqCstAtomic),
        (2, Critical),
        (2, NamedCritical),
        (5, Lock),
        (2, NestLock),
        (3, PolledLock),
    ];
    let is_guarded = rng.u32(..100) < if is_local { 70 } else { 30 };
    loop {
        let length = one_of(rng, &[1, 2, 3, 3, 4, 5, 9]);
        let shapes = [
            (14, Shape::Single),
            (3, Shape::Array(length)),
            (1, Shape::Section(length)),
            (1, Shape::Pointer(length)),
        ];
        let variable = Variable {
            fields: fields(rng),
            shape: weighted(rng, &shapes),
            guard: is_guarded.then(|| weighted(rng, &guards)),
            is_local,
        };
        if variable.is_valid() && language.has_variable(&variable) {
            return variable;
        }
    }
}

fn fields(rng: &mut Rng) -> Vec<Field> {
    let count = weighted(rng, &[(14, 1), (2, 2), (3, 3), (1, 5)]);
    let first = field(rng);
    // Fields of one type give the odd sizes, and fields with one operator an initializer of zeros.
    let (has_one_type, has_one_operator) = (rng.u32(..3) == 0, rng.bool());
    let mut fields = vec![first];
    while fields.len() < count {
        let Field { scalar, operator } = field(rng);
        let next = Field {
            scalar: if has_one_type { first.scalar } else { scalar },
            operator: if has_one_operator { first.operator } else { operator },
        };
        fields.extend(next.is_valid().then_some(next));
    }
    fields
}

fn field(rng: &mut Rng) -> Field {
    use {Operator::*, Scalar::*};
    let scalars = [
        (2, I8),
        (2, U8),
        (2, I16),
        (2, U16),
        (4, I32),
        (3, U32),
        (3, I64),
        (3, U64),
        (1, F16),
        (3, F32),
        (4, F64),
        (1, ComplexF32),
        (1, ComplexF64),
    ];
    // Sums weigh most, since they show every lost or repeated update.
    let operators = [
        (20, Add),
        (3, Multiply),
        (2, Min),
        (2, Max),
        (1, And),
        (1, Or),
        (4, Xor),
        (1, LogicalAnd),
        (1, LogicalOr),
        (3, Assign),
        (8, Chain),
    ];
    loop {
        let field = Field { scalar: weighted(rng, &scalars), operator: weighted(rng, &operators) };
        if field.is_valid() {
            return field;
        }
    }
}
