//! Instructions that move values between lanes, and the DPP modifiers that let any do so.

use std::array;

use super::{Decoder, operands::copy, syntax::Operand};
use crate::{
    device::InstructionKind,
    lanes::{MAX_LANES, Mask},
    machine::{
        operations::Type,
        step::{Compute, Dpp, Exchange, Op},
    },
};

/// Which lane a lane reads, given the modifier's number.
type Pattern = fn(usize, usize) -> Option<usize>;

const ROW: usize = 16;

const PATTERNS: [(&str, Pattern); 13] = [
    ("row_shl", |lane, by| (lane % ROW + by < ROW).then_some(lane + by)),
    ("row_shr", |lane, by| (lane % ROW >= by).then(|| lane - by)),
    ("row_ror", |lane, by| Some(lane / ROW * ROW + (lane + ROW - by) % ROW)),
    ("row_mirror", |lane, _| Some(lane ^ 15)),
    ("row_half_mirror", |lane, _| Some(lane ^ 7)),
    ("row_share", |lane, which| Some(lane / ROW * ROW + which)),
    ("row_newbcast", |lane, which| Some(lane / ROW * ROW + which)),
    ("row_xmask", |lane, mask| Some(lane ^ mask)),
    ("row_bcast", |lane, last| (lane & !last).checked_sub(1)),
    ("wave_shl", |lane, _| Some(lane + 1).filter(|&it| it < MAX_LANES)),
    ("wave_shr", |lane, _| lane.checked_sub(1)),
    ("wave_rol", |lane, _| Some((lane + 1) % MAX_LANES)),
    ("wave_ror", |lane, _| Some((lane + MAX_LANES - 1) % MAX_LANES)),
];

/// Inactive lanes give 0.
fn pattern(source: impl Fn(usize) -> Option<usize>) -> Box<Dpp> {
    let sources = array::from_fn(|lane| source(lane).map(|it| it as u8));
    Box::new(Dpp { sources, enabled: Mask::MAX, reads_zero: true, reads_inactive: false })
}

/// Each group of lanes is arranged as the list says.
fn within_groups(list: &[u8]) -> Box<Dpp> {
    pattern(|lane| Some(lane - lane % list.len() + usize::from(list[lane % list.len()])))
}

impl Decoder<'_> {
    /// An arithmetic instruction's DPP modifiers, if it has any.
    pub fn dpp(&mut self) -> Option<Option<Box<Dpp>>> {
        let assembly = &mut self.assembly;
        let reads_inactive = assembly.take_number("fi") == Some(1);
        if let Some(list) = assembly.take_list("dpp8") {
            return Some(Some(Box::new(Dpp { reads_inactive, ..*within_groups(&list) })));
        }
        let Some(rows) = assembly.take_number("row_mask") else { return Some(None) };
        let banks = assembly.take_number("bank_mask")?;
        let Dpp { sources, .. } = *match assembly.take_list("quad_perm") {
            Some(list) => within_groups(&list),
            None => PATTERNS.iter().find_map(|(key, source)| {
                let number = assembly.take(key)?.parse().unwrap_or(0);
                Some(pattern(|lane| source(lane, number)))
            })?,
        };
        let is_enabled = |lane: &usize| rows >> (lane / ROW) & banks >> (lane / 4 % 4) & 1 != 0;
        let enabled = (0..MAX_LANES).filter(is_enabled).map(|lane| 1 << lane).sum();
        let reads_zero = assembly.take_flag("bound_ctrl");
        Some(Some(Box::new(Dpp { sources, enabled, reads_zero, reads_inactive })))
    }

    pub fn exchange(&mut self, name: &str) -> Option<(Op, InstructionKind)> {
        let word = |operand: Operand| operand.destination(Type::U32);
        let exchange = match name {
            "v_readfirstlane_b32" => {
                let [to, from] = self.operands()?;
                Exchange::ReadLane { to: word(to)?, from: from.vector()?, lane: None }
            }
            "v_readlane_b32" => {
                let [to, from, lane] = self.operands()?;
                Exchange::ReadLane {
                    to: word(to)?,
                    from: from.vector()?,
                    lane: Some(lane.whole()?),
                }
            }
            "v_writelane_b32" => {
                let [to, from, lane] = self.operands()?;
                Exchange::WriteLane { to: to.vector()?, from: from.whole()?, lane: lane.whole()? }
            }
            "v_permlane16_b32" | "v_permlanex16_b32" => {
                let [to, from, low, high] = self.operands()?;
                let flags = self.assembly.take_list("op_sel").unwrap_or_default();
                let [reads_inactive, reads_zero] = [0, 1].map(|at| flags.get(at) == Some(&1));
                Exchange::Rows {
                    to: word(to)?,
                    from: from.vector()?,
                    selectors: [low.whole()?, high.whole()?],
                    crosses: name == "v_permlanex16_b32",
                    rules: Box::new(Dpp { reads_inactive, reads_zero, ..*pattern(Some) }),
                }
            }
            "v_permlane16_swap_b32" => return self.swap_rows(ROW),
            "v_permlane32_swap_b32" => return self.swap_rows(2 * ROW),
            "ds_bpermute_b32" | "ds_permute_b32" => {
                let [to, address, from] = self.operands()?;
                let offset = self.assembly.take_number("offset").unwrap_or(0) as u32;
                let (to, from, address) = (word(to)?, from.vector()?, address.vector()?);
                Exchange::Permute { to, from, address, offset, scatters: name == "ds_permute_b32" }
            }
            "ds_swizzle_b32" => {
                let [to, from] = self.operands()?;
                self.assembly.take("offset");
                let pattern = swizzle(self.context.word as u16)?;
                Exchange::Swizzle { to: word(to)?, from: from.vector()?, pattern }
            }
            _ => return None,
        };
        if name.starts_with("ds_") {
            self.load_first_operand();
            return Some((Op::Exchange(exchange), InstructionKind::SharedMemory));
        }
        Some((Op::Exchange(exchange), InstructionKind::Vector))
    }

    /// Swaps the odd rows of the first operand with the even rows of the second.
    fn swap_rows(&self, width: usize) -> Option<(Op, InstructionKind)> {
        let [first, second] = self.operands()?;
        let part = |to: Operand, from: Operand, is_odd: bool| {
            let rows = pattern(|lane| ((lane & width != 0) == is_odd).then_some(lane ^ width));
            let dpp = Some(Box::new(Dpp { reads_zero: false, ..*rows }));
            Some(Compute { dpp, ..copy(from.whole()?, to.destination(Type::U32)?) })
        };
        let parts = vec![part(first, second, true)?, part(second, first, false)?];
        Some((Op::Vector(parts), InstructionKind::Vector))
    }
}

/// The pattern in the offset of `ds_swizzle_b32`, unless it is a rotation or that of an FFT.
fn swizzle(offset: u16) -> Option<Box<Dpp>> {
    let [and, or, xor] = [0, 5, 10].map(|at| usize::from(offset >> at & 31));
    match offset {
        ..0x8000 => Some(pattern(|lane| Some(lane & 32 | (lane & and | or) ^ xor))),
        0x8000..0xc000 => Some(within_groups(&[0, 2, 4, 6].map(|at| (offset >> at & 3) as u8))),
        _ => None,
    }
}
