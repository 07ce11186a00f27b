//! The `.nv.info` records in which a cubin describes its kernels.
//!
//! A record is a format byte, an attribute byte and two more bytes, which are either the value or,
//! in the sized format, the length of the value that follows.

use std::collections::HashMap;

use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolFlags};

use super::{Elf, Metadata};
use crate::{Fault, Resources};

const SIZED_FORMAT: u8 = 4;
const MAX_THREADS: u8 = 0x05;
const MIN_STACK_SIZE: u8 = 0x12;
const REGISTER_COUNT: u8 = 0x2f;
const BARRIER_COUNT: u8 = 0x4c;
/// Before version 8 of the ABI, that count is in the flags of the kernel's section, from this bit on.
const BARRIER_SHIFT: u32 = 20;
const BARRIER_MASK: u64 = 0x7f;
const UNKNOWN_STACK: u32 = u32::MAX;
/// In a symbol's `st_other`.
const KERNEL_FLAG: u8 = 0x10;

pub fn metadata(file: &Elf) -> Result<Metadata, Fault> {
    let sections: HashMap<_, _> =
        file.sections().filter_map(|section| Some((section.name().ok()?, section))).collect();
    let records_of = |name: &str| match sections.get(name) {
        Some(section) => records(section.data()?),
        None => Ok(Vec::new()),
    };
    let mut by_symbol = HashMap::new();
    for (attribute, words) in records_of(".nv.info")? {
        if let [symbol, value] = words[..] {
            by_symbol.insert((symbol as usize, attribute), value);
        }
    }

    let mut kernels = Vec::new();
    for symbol in file.symbols() {
        let SymbolFlags::Elf { st_other, .. } = symbol.flags() else { continue };
        if st_other & KERNEL_FLAG == 0 || symbol.kind() != object::SymbolKind::Text {
            continue;
        }
        let name = symbol.name()?;
        let figure = |attribute| by_symbol.get(&(symbol.index().0, attribute)).copied();
        let registers = figure(REGISTER_COUNT).ok_or_else(|| {
            Fault::damaged("kernel metadata", format_args!("{name:?} has no register count"))
        })?;
        let stack = figure(MIN_STACK_SIZE).unwrap_or(0);
        let own = records_of(&format!(".nv.info.{name}"))?;
        let dimensions = own.iter().find(|(attribute, _)| *attribute == MAX_THREADS);
        let recorded = own.iter().find(|(attribute, _)| *attribute == BARRIER_COUNT);
        let flagged = match sections.get(&*format!(".text.{name}")).map(ObjectSection::flags) {
            Some(SectionFlags::Elf { sh_flags }) => sh_flags >> BARRIER_SHIFT & BARRIER_MASK,
            _ => 0,
        };
        let barriers = recorded.and_then(|(_, words)| words.first()).map_or(flagged, |&n| n.into());
        let resources = Resources {
            barriers: Some(barriers),
            registers: registers.into(),
            shared_bytes: sections.get(&*format!(".nv.shared.{name}")).map_or(0, |s| s.size()),
            stack_bytes: if stack == UNKNOWN_STACK { 0 } else { stack.into() },
            dynamic_stack: stack == UNKNOWN_STACK,
            warp_size: 32,
            max_threads: dimensions
                .map(|(_, sizes)| sizes.iter().copied().fold(1, u32::saturating_mul).into()),
            ..Resources::default()
        };
        kernels.push((name.to_owned(), resources));
    }
    Ok(Metadata { architecture: architecture(file), kernels })
}

fn architecture(file: &Elf) -> String {
    let header = file.elf_header();
    let flags = header.e_flags.get(LittleEndian).to_le_bytes();
    // Version 8 of the ABI moved the number up one byte.
    format!("sm_{}", flags[usize::from(header.e_ident.abi_version >= 8)])
}

/// The records of a section, as attributes with their 32-bit words.
fn records(mut bytes: &[u8]) -> Result<Vec<(u8, Vec<u32>)>, Fault> {
    let mut records = Vec::new();
    while let Some((&[format, attribute, low, high], rest)) = bytes.split_first_chunk() {
        bytes = rest;
        if format == SIZED_FORMAT {
            let value = bytes
                .split_off(..usize::from(u16::from_le_bytes([low, high])))
                .ok_or_else(|| Fault::damaged("kernel metadata", "a record is cut short"))?;
            let words = value.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
            records.push((attribute, words.collect()));
        } else {
            records.push((attribute, vec![u16::from_le_bytes([low, high]).into()]));
        }
    }
    Ok(records)
}
