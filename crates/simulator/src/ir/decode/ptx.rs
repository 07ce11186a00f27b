//! The inline PTX that device runtimes and NVIDIA's math library use: single instructions that
//! also exist as intrinsics, and sequences of 32-bit arithmetic with a carry.

use std::rc::Rc;

use super::{
    decoder::{Call, Decoder},
    types::Types,
};
use crate::{
    arithmetic::Operator,
    ir::{
        code::Op,
        unsupported::{Decoded, Unsupported},
    },
};

/// An instruction with its modifiers, and its operands.
struct Statement<'a> {
    name: &'a str,
    operands: Vec<&'a str>,
    /// Whether the first operand is a pair in braces.
    unpacks: bool,
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let is_separator = |letter: char| letter.is_whitespace() || "{},".contains(letter);
    let each = text.split(';').filter_map(|statement| {
        let mut words = statement.split(is_separator).filter(|word| !word.is_empty());
        let name = words.next().filter(|&name| name != ".reg")?;
        let unpacks = statement.split_once(name)?.1.trim_start().starts_with('{');
        Some(Statement { name, operands: words.collect(), unpacks })
    });
    each.collect()
}

impl Decoder<'_> {
    pub fn ptx(&mut self, text: &str, call: Call) -> Decoded<()> {
        let statements = statements(text);
        if let [Statement { name, operands, .. }] = &*statements {
            match (name.rsplit_once('.').unwrap_or((name, "")), &**operands) {
                (("trap", _), []) => {
                    self.emit(Op::Trap);
                    return Ok(());
                }
                (("exit", _), []) => {
                    self.emit(Op::Exit);
                    return Ok(());
                }
                (("nanosleep" | "activemask", _), [_]) | (("membar", _), []) => {
                    let name = name.trim_end_matches(".u32").trim_end_matches(".b32");
                    return self.nvptx_intrinsic(name, call);
                }
                (("mov", _), ["$0", register]) if register.starts_with('%') => {
                    return self.special_register(register.trim_start_matches('%'), call);
                }
                ((name, "f32" | "f64"), operands)
                    if operands.iter().zip(0..).all(|(each, at)| *each == format!("${at}")) =>
                {
                    return self.arithmetic(Operator::of_nvvm_intrinsic(name), call);
                }
                _ => {}
            }
        }
        let (results, from) = (self.program.width(call.ty), self.all_slots(call.arguments)?);
        let sequence =
            Sequence::parse(&statements, results + from.len()).ok_or(Unsupported::Form)?;
        let function = Rc::new(move |from: &[u64], to: &mut [u64]| sequence.run(from, to));
        self.emit(Op::Combine { to: call.to, results, from: from.into(), function });
        Ok(())
    }
}

/// Statements over numbered registers: the results, the arguments, then names and literals.
struct Sequence {
    registers: Vec<u64>,
    steps: Vec<(Action, Vec<usize>)>,
}

/// From up to three values and the incoming carry, a result with its carry above bit 31.
type Arithmetic = fn([u64; 3], u64) -> u64;

enum Action {
    Unpack,
    Pack,
    Compute { function: Arithmetic, reads_carry: bool, writes_carry: bool },
}

const WORD: u64 = 0xffff_ffff;

impl Sequence {
    fn parse(statements: &[Statement], numbered: usize) -> Option<Self> {
        let mut names: Vec<String> = (0..numbered).map(|index| format!("${index}")).collect();
        let mut steps = Vec::new();
        for statement in statements {
            let operands = statement.operands.iter().map(|&operand| {
                names.iter().position(|name| name == operand).unwrap_or_else(|| {
                    names.push(operand.to_owned());
                    names.len() - 1
                })
            });
            steps.push((action(statement)?, operands.collect()));
        }
        let value = |name: &String| match name.parse::<i64>() {
            Ok(literal) => Some(literal as u64 & WORD),
            Err(_) => {
                name.starts_with(|first: char| first == '$' || first.is_alphabetic()).then_some(0)
            }
        };
        Some(Self { registers: names.iter().map(value).collect::<Option<_>>()?, steps })
    }

    fn run(&self, arguments: &[u64], results: &mut [u64]) {
        let (mut registers, mut carry) = (self.registers.clone(), 0);
        registers[results.len()..][..arguments.len()].copy_from_slice(arguments);
        for (action, operands) in &self.steps {
            let [a, b, c] = [1, 2, 3].map(|at| operands.get(at).map_or(0, |&at| registers[at]));
            registers[operands[0]] = match *action {
                Action::Unpack => {
                    registers[operands[1]] = b >> 32;
                    b & WORD
                }
                Action::Pack => b << 32 | a,
                Action::Compute { function, reads_carry, writes_carry } => {
                    let result =
                        function([a, b, c].map(|x| x & WORD), if reads_carry { carry } else { 0 });
                    carry = if writes_carry { result >> 32 & 1 } else { carry };
                    result & WORD
                }
            };
        }
        results.copy_from_slice(&registers[..results.len()]);
    }
}

fn action(statement: &Statement) -> Option<Action> {
    if statement.name == "mov.b64" && statement.operands.len() == 3 {
        return Some(if statement.unpacks { Action::Unpack } else { Action::Pack });
    }
    let name = statement.name.strip_suffix(".u32").filter(|_| statement.operands.len() > 1)?;
    let function: Arithmetic = match name.trim_end_matches(".cc") {
        "mov" => |[a, ..], _| a,
        "add" | "addc" => |[a, b, _], carry| a + b + carry,
        "sub" | "subc" => |[a, b, _], borrow| a.wrapping_sub(b + borrow),
        "mul.lo" | "mad.lo" | "madc.lo" => |[a, b, c], carry| ((a * b) & WORD) + c + carry,
        "mul.hi" | "mad.hi" | "madc.hi" => |[a, b, c], carry| ((a * b) >> 32) + c + carry,
        "bfind.shiftamt" => {
            |[a, ..], _| if a == 0 { WORD } else { (a as u32).leading_zeros().into() }
        }
        _ => return None,
    };
    let reads_carry = name.split('.').next()?.ends_with('c');
    Some(Action::Compute { function, reads_carry, writes_carry: name.ends_with(".cc") })
}
