//! Reads the text that LLVM's disassembler writes.

use super::names::canonical;
use crate::{
    device::memory::{PRIVATE_WINDOW, SHARED_WINDOW},
    machine::step::{
        ACCUMULATORS, EXEC, FLAT_SCRATCH, Halves, M0, Register, SCALAR_REGISTERS, TRAP_REGISTERS,
        VCC,
    },
};

pub struct Assembly<'a> {
    /// In the one spelling that the decoder knows, and without the suffix of its encoding.
    pub name: String,
    pub operands: Vec<Operand>,
    /// Those that the decoder has not taken. One that is left makes the instruction unsupported.
    pub modifiers: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub term: Term,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_sign_extended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Scalar {
        first: Register,
        count: Register,
    },
    Vector {
        first: Register,
        count: Register,
    },
    Half {
        register: Register,
        is_high: bool,
    },
    /// A small number within the instruction, or the base of an aperture.
    Integer(i64),
    Real(f64),
    /// The 32 bits after the instruction.
    Literal(u64),
    Scc,
    /// `null` or `off`.
    Nothing,
}

impl<'a> Assembly<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut words = words(text);
        let name = canonical(words.next().unwrap_or_default());
        let mut assembly = Self { name, operands: Vec::new(), modifiers: Vec::new() };
        for word in words {
            match Operand::parse(word) {
                Some(operand) => assembly.operands.push(operand),
                None => {
                    let (key, value) = word.split_once([':', '(']).unwrap_or((word, ""));
                    assembly.modifiers.push((key, value.trim_end_matches(')')));
                }
            }
        }
        assembly
    }

    pub fn take(&mut self, key: &str) -> Option<&'a str> {
        let at = self.modifiers.iter().position(|(its, _)| *its == key)?;
        Some(self.modifiers.remove(at).1)
    }

    pub fn take_flag(&mut self, key: &str) -> bool {
        self.take(key).is_some()
    }

    /// A modifier that is no number is left.
    pub fn take_number(&mut self, key: &str) -> Option<i64> {
        let value = number(self.modifiers.iter().find(|(its, _)| *its == key)?.1)?;
        self.take(key).map(|_| value)
    }

    /// Such as `op_sel:[0,1,0]`.
    pub fn take_list(&mut self, key: &str) -> Option<Vec<u8>> {
        self.take(key)?.trim_matches(['[', ']']).split(',').map(|it| it.parse().ok()).collect()
    }
}

/// Splits at the spaces and commas that are not within brackets.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let ends_word = move |letter: char| {
        depth += i32::from("[(".contains(letter)) - i32::from("])".contains(letter));
        depth == 0 && (letter == ',' || letter.is_whitespace())
    };
    text.split(ends_word).filter(|word| !word.is_empty())
}

fn number(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x") {
        Some(digits) => Some((u64::from_str_radix(digits, 16).ok()? as i64).wrapping_mul(sign)),
        None => text.parse().ok(),
    }
}

impl Operand {
    fn parse(word: &str) -> Option<Self> {
        let inside = |open: &str, close| word.strip_prefix(open)?.strip_suffix(close);
        if let Some(term) = Term::parse(word) {
            Some(Self { term, is_negated: false, is_absolute: false, is_sign_extended: false })
        } else if let Some(rest) = word.strip_prefix('-').or(inside("neg(", ')')) {
            Some(Self { is_negated: true, ..Self::parse(rest)? })
        } else if let Some(rest) = inside("|", '|') {
            Some(Self { is_absolute: true, ..Self::parse(rest)? })
        } else if let Some(rest) = inside("sext(", ')') {
            Some(Self { is_sign_extended: true, ..Self::parse(rest)? })
        } else {
            Self::parse(inside("lit(", ')')?)
        }
    }

    pub fn number(self) -> Option<i64> {
        match self.term {
            Term::Integer(value) => Some(value),
            Term::Literal(value) => Some(value as i64),
            _ => None,
        }
    }

    pub fn halves(self) -> Option<Halves> {
        let of_vector = |register| 2 * (SCALAR_REGISTERS + register);
        Some(match self.term {
            Term::Scalar { first, count } => 2 * first..2 * (first + count),
            Term::Vector { first, count } => of_vector(first)..of_vector(first + count),
            Term::Half { register, is_high } => {
                let half = of_vector(register) + u16::from(is_high);
                half..half + 1
            }
            _ => return None,
        })
    }
}

impl Term {
    fn parse(word: &str) -> Option<Self> {
        let pairs = [("vcc", VCC), ("exec", EXEC), ("flat_scratch", FLAT_SCRATCH)];
        if let Some((rest, first)) =
            pairs.into_iter().find_map(|(name, first)| Some((word.strip_prefix(name)?, first)))
        {
            return match rest {
                "" => Some(Self::Scalar { first, count: 2 }),
                "_lo" => Some(Self::Scalar { first, count: 1 }),
                "_hi" => Some(Self::Scalar { first: first + 1, count: 1 }),
                _ => None,
            };
        }
        Some(match word {
            "m0" => Self::Scalar { first: M0, count: 1 },
            "null" | "off" => Self::Nothing,
            "src_scc" => Self::Scc,
            "src_shared_base" => Self::Integer(SHARED_WINDOW as i64),
            "src_private_base" => Self::Integer(PRIVATE_WINDOW as i64),
            _ if word.starts_with("0x") => Self::Literal(number(word)? as u64),
            _ if word.starts_with(char::is_alphabetic) => Self::registers(word)?,
            _ => number(word).map(Self::Integer).or_else(|| word.parse().ok().map(Self::Real))?,
        })
    }

    /// Such as `s4`, `v[2:5]` or `v7.h`.
    fn registers(word: &str) -> Option<Self> {
        let (file, numbers) = word.split_at(word.find(|it: char| !it.is_alphabetic())?);
        if let ("v", Some((register, half @ ("l" | "h")))) = (file, numbers.split_once('.')) {
            return Some(Self::Half { register: register.parse().ok()?, is_high: half == "h" });
        }
        let numbers = numbers.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let (first, last): (Register, Register) = (first.parse().ok()?, last.parse().ok()?);
        let count = last.checked_sub(first)? + 1;
        Some(match file {
            "s" => Self::Scalar { first, count },
            "ttmp" => Self::Scalar { first: TRAP_REGISTERS + first, count },
            "v" => Self::Vector { first, count },
            "a" => Self::Vector { first: ACCUMULATORS + first, count },
            _ => return None,
        })
    }
}

#[test]
fn operands_are_told_from_modifiers() {
    let mut assembly = Assembly::parse("v_fma_f64 v[0:1], -|s[4:5]|, -2.0, -1 op_sel:[0,1] clamp");
    let terms: Vec<_> = assembly.operands.iter().map(|it| (it.term, it.is_negated)).collect();
    let registers = [Term::Vector { first: 0, count: 2 }, Term::Scalar { first: 4, count: 2 }];
    let numbers = [(Term::Real(-2.0), false), (Term::Integer(-1), false)];
    assert_eq!(terms, [[(registers[0], false), (registers[1], true)], numbers].concat());
    assert_eq!(assembly.take_list("op_sel"), Some(vec![0, 1]));
    assert_eq!(assembly.modifiers, [("clamp", "")]);
}
