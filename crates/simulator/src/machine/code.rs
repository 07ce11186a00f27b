//! A code object's instructions, each decoded when it is first reached.

use std::{cell::OnceCell, collections::HashMap, ffi::CStr, iter};

use llvm::Disassembler;
use object::{Object, ObjectSection};
use targets::Arch;

use super::{
    decode::{Context, decode, decode_note},
    generation::Generation,
    image::CodeObjectError,
    lines::Lines,
    step::{Op, Step},
};
use crate::device::{Facts, Frame, InstructionKind, Loaded, Position, SourceMap, memory::value_of};

/// Where a runtime lists its notes: for each, the address of an `s_nop` and a C string.
const NOTES: &str = ".devicertl.notes";

/// A position counts words of four bytes from the start of the text.
pub struct Code {
    pub generation: &'static Generation,
    text: Vec<u8>,
    /// The text's address in the file, and on the device.
    file_address: u64,
    address: u64,
    steps: Vec<OnceCell<Box<Step>>>,
    notes: HashMap<u64, String>,
    disassembler: Disassembler,
    lines: Lines,
}

impl Code {
    pub fn new(
        image: &[u8],
        file: &object::File,
        base: u64,
        arch: Arch,
        generation: &'static Generation,
    ) -> Result<Self, CodeObjectError> {
        let contents = |name| file.section_by_name(name).and_then(|it| it.data().ok());
        let text = contents(".text").unwrap_or_default().to_vec();
        let file_address = file.section_by_name(".text").map_or(0, |it| it.address());
        let (mut notes, mut rest) = (HashMap::new(), contents(NOTES).unwrap_or_default());
        while let Some((address, tail)) = rest.split_at_checked(8)
            && let Ok(note) = CStr::from_bytes_until_nul(tail)
        {
            notes.insert(value_of(address), note.to_string_lossy().into_owned());
            rest = &tail[note.count_bytes() + 1..];
        }
        Ok(Self {
            generation,
            steps: (0..text.len() / 4).map(|_| OnceCell::new()).collect(),
            text,
            file_address,
            address: base.wrapping_add(file_address),
            notes,
            disassembler: Disassembler::for_amdgpu(arch.name)?,
            lines: Lines::new(image, file),
        })
    }

    pub fn address(&self, position: Position) -> u64 {
        self.address + 4 * u64::from(position)
    }

    pub fn position(&self, address: u64) -> Option<Position> {
        let offset = address.checked_sub(self.address).filter(|it| it.is_multiple_of(4))?;
        (offset / 4 < self.steps.len() as u64).then_some((offset / 4) as Position)
    }

    #[inline]
    pub fn step(&self, position: Position) -> Option<&Step> {
        Some(self.steps.get(position as usize)?.get_or_init(|| Box::new(self.decode(position))))
    }

    /// An instruction's text, and its length in words.
    pub fn disassemble(&self, position: Position) -> (String, u32) {
        let bytes = &self.text[4 * position as usize..];
        match self.disassembler.instruction(bytes) {
            Some((text, length)) => (text, length as u32 / 4),
            None => (format!(".long {:#010x}", value_of(&bytes[..4])), 1),
        }
    }

    /// An instruction with its address in the file, which is where a disassembler lists it.
    pub fn describe(&self, position: Position) -> String {
        let address = self.file_address + 4 * u64::from(position);
        match self.step(position) {
            Some(_) => format!("`{}` at {address:#x}", self.disassemble(position).0),
            None => format!("at {address:#x}"),
        }
    }

    /// Whether each register that a step loads goes into floating-point arithmetic before the next
    /// branch. Anything else may be the copying of padding.
    fn loads_floats(&self, load: &Step) -> bool {
        let straight = iter::successors(self.step(load.next), |step| self.step(step.next))
            .take_while(|step| step.kind != InstructionKind::Branch);
        let is_computed_with = |half: u16| {
            let first_user =
                straight.clone().find(|it| it.uses.iter().any(|it| it.contains(&half)));
            first_user.is_some_and(|step| step.float_operations() > 0)
        };
        load.loads.clone().is_some_and(|mut halves| halves.all(is_computed_with))
    }

    #[cold]
    fn decode(&self, position: Position) -> Step {
        let (text, words) = self.disassemble(position);
        let word = value_of(&self.text[4 * position as usize..][..4]) as u32;
        let (generation, next) = (self.generation, position + words);
        let step =
            decode(&text, Context { generation, word, next, next_address: self.address(next) });
        let note = self.notes.get(&(self.file_address + 4 * u64::from(position)));
        match note.filter(|_| matches!(step.op, Op::Nothing)) {
            Some(note) => decode_note(note, step),
            None => step,
        }
    }
}

impl SourceMap for Code {
    fn frames(&self, position: Position) -> Vec<Frame> {
        self.lines.frames(self.file_address + 4 * u64::from(position))
    }

    fn facts(&self, position: Position) -> Facts {
        let Some(step) = self.step(position) else { return Facts::default() };
        let loaded = if self.loads_floats(step) { Loaded::Used } else { Loaded::Copied };
        Facts { float_operations: step.float_operations(), loaded, ..Facts::default() }
    }
}
