//! Turns a module into [`Code`]. What the interpreter lacks becomes a step that stops with a
//! message, so it matters only if it is reached.

mod amdgpu;
mod calls;
mod constants;
mod control;
mod decoder;
mod function;
mod intrinsics;
mod layout;
mod memory;
mod nvptx;
mod ptx;
mod types;
mod uses;
mod values;

use std::{cell::Cell, iter};

use self::decoder::{Decoder, Pool};
pub use self::{constants::Constants, types::Types};
use super::code::{Code, Routine, Slot};

pub fn decode(constants: &Constants, wants_facts: bool) -> Code {
    let warp_size = constants.arch.wave_size as usize;
    let mut code = Code::default();
    let mut pool = Pool::default();
    pool.number(0);
    for function in &constants.program.functions {
        let entry = code.steps.len() as u32;
        let decoder = Decoder {
            program: constants.program,
            constants,
            function,
            pool: &mut pool,
            steps: &mut code.steps,
            locals: Vec::new(),
            next_register: 0,
            registers: 0,
            variadic_arguments: Slot::ZERO,
            value: usize::MAX,
            location: None,
            fact: Default::default(),
            facts: wants_facts.then_some(&mut code.facts),
            counted: false,
        };
        let registers = decoder.decode();
        code.routines.push(Routine { name: function.name.clone(), entry, registers });
    }
    let rows = pool.values.iter().map(|&value| iter::repeat_n(Cell::new(value), warp_size));
    code.constants = rows.flatten().collect();
    code
}
