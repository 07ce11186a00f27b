//! Reads and counts the instructions in a disassembler's output.

use std::collections::HashMap;

use object::{Object, ObjectSection};
use targets::Family;

use super::{
    Elf,
    symbols::{Place, Symbols},
};
use crate::Instructions;

/// One instruction.
pub struct Line<'a> {
    pub place: Place,
    /// The predicate that it runs under, such as `!P1`. Empty on AMDGPU.
    pub guard: &'a str,
    pub opcode: &'a str,
    pub operands: &'a str,
}

/// The instructions in order of place, without padding.
pub fn read<'a>(family: Family, listing: &'a str, file: &Elf) -> Vec<Line<'a>> {
    let mut lines = match family {
        Family::Amdgpu => listing.lines().filter_map(amdgpu_instruction).collect(),
        Family::Nvptx => read_sass(listing, file),
    };
    lines.retain(|line| !matches!(line.opcode, "s_nop" | "s_code_end" | "NOP"));
    lines.sort_by_key(|line| line.place);
    lines
}

/// Adds each instruction to its function.
pub fn count(family: Family, lines: &[Line], symbols: &mut Symbols) {
    let mut program_counter = None;
    for &Line { place, opcode, operands, .. } in lines {
        // AMDGPU code finds a symbol by adding a literal to the address that follows an `s_getpc`.
        if matches!(opcode, "s_getpc_b64" | "s_get_pc_i64") {
            program_counter = Some(place.1.wrapping_add(4));
        } else if opcode.starts_with("s_add")
            && let Some((base, offset)) = program_counter.take().zip(last_literal(operands))
        {
            symbols.add_reference(place, (0, base.wrapping_add_signed(offset.into())));
        }
        symbols.add_instruction(
            place,
            match family {
                Family::Amdgpu => classify_amdgpu(opcode, operands),
                Family::Nvptx => classify_sass(opcode, operands),
            },
        );
    }
}

/// Reads a line such as `<tab>s_add_u32 s4, s4, 0x269c // 000000001FB0: 8004FF04 0000269C`.
fn amdgpu_instruction(line: &str) -> Option<Line<'_>> {
    let (code, comment) = line.strip_prefix('\t')?.split_once("//")?;
    let address = u64::from_str_radix(comment.split_once(':')?.0.trim(), 16).ok()?;
    let (opcode, operands) = code.split_once(' ').unwrap_or((code, ""));
    let line = Line { place: (0, address), guard: "", opcode, operands: operands.trim() };
    opcode.starts_with(char::is_alphabetic).then_some(line)
}

fn last_literal(operands: &str) -> Option<i32> {
    let digits = operands.rsplit_once("0x")?.1.trim_end_matches(')');
    Some(u64::from_str_radix(digits, 16).ok()? as i32)
}

fn classify_amdgpu(opcode: &str, operands: &str) -> Instructions {
    const MEMORIES: &[&str] = &["global", "flat", "scratch", "buffer", "ds"];
    const ACCESSES: &[&str] = &["load", "store", "read", "write"];
    const WIDE: &[&str] = &["x2", "x3", "x4", "b64", "b96", "b128", "read2", "write2", "2addr"];
    let (memory, action) = opcode.split_once('_').unwrap_or_default();
    let access = MEMORIES.contains(&memory) && ACCESSES.iter().any(|verb| action.starts_with(verb));
    // Before gfx940, the stack is a buffer whose descriptor is in the first four scalar registers.
    let stack = memory == "scratch" || memory == "buffer" && operands.contains("s[0:3]");
    Instructions {
        total: 1,
        packed: (opcode.starts_with("v_pk_") && opcode != "v_pk_mov_b32").into(),
        vector: (access && WIDE.iter().any(|width| action.contains(width))).into(),
        stack: (access && stack).into(),
    }
}

/// Reads lines such as `/*0120*/ @!P1 LDG.E.64 R4, desc[UR4][R2.64] ;` under `.section` lines.
fn read_sass<'a>(listing: &'a str, file: &Elf) -> Vec<Line<'a>> {
    let sections: HashMap<_, _> = file
        .sections()
        .filter_map(|section| Some((section.name().ok()?, section.index().0)))
        .collect();
    let (mut lines, mut section) = (Vec::new(), 0);
    for line in listing.lines().map(str::trim_start) {
        if let Some(header) = line.strip_prefix(".section\t") {
            section =
                header.split(',').next().and_then(|it| sections.get(it).copied()).unwrap_or(0);
        } else {
            lines.extend(sass_instruction(line, section));
        }
    }
    lines
}

fn sass_instruction(line: &str, section: usize) -> Option<Line<'_>> {
    let (offset, code) = line.strip_prefix("/*")?.split_once("*/")?;
    // A guard starts with `@`, and a brace opens a pair that is issued together.
    let opcode = code.split([' ', ';']).find(|word| word.starts_with(char::is_alphabetic))?;
    let (before, operands) = code.split_once(opcode)?;
    let guard = before.split_once('@').unwrap_or_default().1.trim();
    Some(Line { place: (section, u64::from_str_radix(offset, 16).ok()?), guard, opcode, operands })
}

fn classify_sass(opcode: &str, operands: &str) -> Instructions {
    const ACCESSES: &[&str] = &["LD", "LDG", "LDS", "LDL", "ST", "STG", "STS", "STL"];
    const PACKED: &[&str] =
        &["HADD2", "HMUL2", "HFMA2", "HMNMX2", "HSET2", "HSETP2", "FADD2", "FMUL2", "FFMA2"];
    let (name, modifiers) = opcode.split_once('.').unwrap_or((opcode, ""));
    let wide = modifiers.split('.').any(|width| matches!(width, "64" | "128" | "256"));
    // ptxas also uses these opcodes to load a constant, to widen a half, and for a single half.
    let single = operands.contains("-RZ, RZ,")
        || modifiers.contains("F32")
        || operands
            .split(',')
            .filter(|operand| operand.contains('R'))
            .skip(1)
            .all(|source| source.contains(".H0_H0") || source.contains(".H1_H1"));
    Instructions {
        total: 1,
        packed: (PACKED.contains(&name) && !single).into(),
        vector: (ACCESSES.contains(&name) && wide).into(),
        stack: matches!(name, "LDL" | "STL").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_are_classified() {
        let kinds = |found: Instructions| [found.packed, found.vector, found.stack];
        for (opcode, operands, expected) in [
            ("v_pk_fma_f16", "v1, v2, v3, v4", [1, 0, 0]),
            ("v_pk_mov_b32", "v[0:1], 0, 0", [0, 0, 0]),
            ("global_load_dwordx4", "v[0:3], v4, s[0:1]", [0, 1, 0]),
            ("s_load_dwordx2", "s[0:1], s[4:5], 0x8", [0, 0, 0]),
            ("global_atomic_add_x2", "v0, v[2:3], s[0:1]", [0, 0, 0]),
            ("buffer_store_dword", "v0, off, s[0:3], s33", [0, 0, 1]),
            ("scratch_load_b64", "v[0:1], off, s33", [0, 1, 1]),
        ] {
            assert_eq!(kinds(classify_amdgpu(opcode, operands)), expected, "{opcode}");
        }
        for (line, expected) in [
            ("/*0120*/ @!P1 LDG.E.64 R4, desc[UR4][R2.64] ;", [0, 1, 0]),
            ("/*0120*/ LDG.E R4, desc[UR4][R2.64] ;", [0, 0, 0]),
            ("/*0010*/ { STL.128 [R1], R4 ;", [0, 1, 1]),
            ("/*0010*/ HFMA2.MMA R0, R0, R2, R3 ;", [1, 0, 0]),
            ("/*0010*/ HFMA2.MMA R5, -RZ, RZ, 0, 2.38e-07 ;", [0, 0, 0]),
            ("/*0010*/ HADD2 R0, R0.H0_H0, R2.H0_H0 ;", [0, 0, 0]),
        ] {
            let Line { opcode, operands, .. } = sass_instruction(line, 0).unwrap();
            assert_eq!(kinds(classify_sass(opcode, operands)), expected, "{line}");
        }
    }
}
