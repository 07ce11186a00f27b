//! Puts a code object into device memory, as the driver's loader does.

use std::ops::Range;

use object::{
    Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget,
    SectionFlags, SymbolKind,
    elf::{SHF_ALLOC, SHF_WRITE},
};

use super::generation::Generation;
use crate::{
    device::memory::{GlobalMemory, Owner, Part},
    names::variable_name,
};

#[derive(Debug, thiserror::Error)]
pub enum CodeObjectError {
    #[error(
        "the simulator runs the machine code of {}, and not of {architecture}; build the program \
         for one of those, or with `devicertl cc` to run its IR",
        Generation::architectures().join(", ")
    )]
    Architecture { architecture: String },
    #[error("the program's code object is damaged ({0}); link the program again")]
    Damaged(String),
    #[error("the program's code object uses `{0}`, which nothing defines")]
    Undefined(String),
    #[error("the program's device variables do not fit in the simulated device's memory")]
    TooLarge,
    #[error(
        "kernel `{kernel}` was compiled for waves of {lanes} lanes, and the simulated GPU has its \
         default size; build it without `-mwavefrontsize64`"
    )]
    WaveSize { kernel: String, lanes: usize },
    #[error(transparent)]
    Disassembler(#[from] llvm::Error),
}

impl CodeObjectError {
    pub(super) fn damaged(why: impl ToString) -> Self {
        Self::Damaged(why.to_string())
    }
}

const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

/// Returns the device address that the file's addresses count from.
pub fn place(file: &object::File, memory: &mut GlobalMemory) -> Result<u64, CodeObjectError> {
    let has_flag = |section: &object::Section, flag: u32| matches!(section.flags(), SectionFlags::Elf { sh_flags } if sh_flags & u64::from(flag) != 0);
    let mut sections: Vec<_> = file.sections().filter(|it| has_flag(it, SHF_ALLOC)).collect();
    sections.sort_by_key(ObjectSection::address);
    let (mut parts, mut end) = (Vec::new(), 0);
    for section in &sections {
        let range = section.address()..section.address().saturating_add(section.size());
        let contents = section.data().map_err(CodeObjectError::damaged)?;
        if range.start < end || contents.len() as u64 > section.size() {
            return Err(CodeObjectError::damaged("its sections overlap"));
        }
        end = range.end;
        let is_constant = !has_flag(section, SHF_WRITE) || section.name() == Ok(".data.rel.ro");
        let owner = if is_constant { Owner::Constant } else { Owner::Variable };
        parts.extend(cut_into_variables(file, section, range, owner));
    }
    let alignment = sections.iter().map(ObjectSection::align).fold(4096, u64::max);
    let base = memory.allocate_parts(alignment, parts).ok_or(CodeObjectError::TooLarge)?;
    for section in &sections {
        memory.arena.write_all(base + section.address(), section.data().unwrap_or_default());
    }
    for (at, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let target = match relocation.flags() {
            _ if at.saturating_add(8) > end => {
                return Err(CodeObjectError::damaged("a relocation lies outside it"));
            }
            RelocationFlags::Elf { r_type: R_AMDGPU_RELATIVE64 } => base,
            RelocationFlags::Elf { r_type: R_AMDGPU_ABS64 } => {
                resolve(file, relocation.target(), base)?
            }
            other => {
                return Err(CodeObjectError::damaged(format!("it has the relocation {other:?}")));
            }
        };
        memory.arena.write(base + at, 8, target.wrapping_add_signed(relocation.addend()));
    }
    Ok(base)
}

/// A section's variables, and the stretches between them, which hold those that have no symbol.
fn cut_into_variables(
    file: &object::File,
    section: &object::Section,
    Range { start: mut next, end }: Range<u64>,
    owner: Owner,
) -> Vec<Part> {
    let is_inside = |symbol: &object::Symbol| {
        symbol.kind() == SymbolKind::Data && symbol.section_index() == Some(section.index())
    };
    let mut symbols: Vec<_> =
        file.symbols().chain(file.dynamic_symbols()).filter(is_inside).collect();
    symbols.sort_by_key(|symbol| (symbol.address(), !symbol.size()));
    let mut parts = Vec::new();
    let mut add = |range: Range<u64>, name: object::Result<&str>| {
        parts.extend((!range.is_empty()).then(|| Part {
            range,
            owner,
            name: name.ok().map(|it| variable_name(it).into()),
        }));
    };
    for symbol in symbols {
        let range = symbol.address()..symbol.address().saturating_add(symbol.size());
        if range.start >= next && range.end <= end {
            add(next..range.start, section.name());
            next = range.end;
            add(range, symbol.name());
        }
    }
    add(next..end, section.name());
    parts
}

fn resolve(
    file: &object::File,
    target: RelocationTarget,
    base: u64,
) -> Result<u64, CodeObjectError> {
    let RelocationTarget::Symbol(index) = target else { return Ok(0) };
    let symbols = file.dynamic_symbol_table();
    let symbol = symbols.and_then(|it| it.symbol_by_index(index).ok());
    match symbol.ok_or_else(|| CodeObjectError::damaged("a relocation has no symbol"))? {
        symbol if !symbol.is_undefined() => Ok(base.wrapping_add(symbol.address())),
        symbol if symbol.is_weak() => Ok(0),
        symbol => Err(CodeObjectError::Undefined(symbol.name().unwrap_or_default().to_owned())),
    }
}
