//! A kernel's descriptor: what its waves need, and what their registers start with.

use super::{generation::Generation, step::Register};
use crate::device::memory::value_of;

pub const DESCRIPTOR_BYTES: u64 = 64;

/// What the hardware puts into the first scalar registers.
#[derive(Clone, Copy)]
pub enum Preset {
    StackBuffer,
    DispatchPacket,
    Arguments,
    DispatchId,
    StackBytes,
    Team(usize),
    /// Whether the wave is its team's first, and how many the team has.
    TeamInfo,
}

#[derive(Clone)]
pub struct Descriptor {
    pub shared_bytes: u64,
    pub stack_bytes: u64,
    pub has_dynamic_stack: bool,
    pub argument_bytes: u64,
    /// From the descriptor to the first instruction.
    pub entry_offset: i64,
    pub lanes: usize,
    /// How many vector and accumulation registers a wave has.
    pub registers: [Register; 2],
    /// The hardware register that holds the modes of rounding and of subnormals.
    pub mode: u32,
    pub team_shares_cache: bool,
    /// The first register and the count of each. Without a preset they hold 0.
    pub presets: Vec<(Register, Register, Option<Preset>)>,
}

impl Descriptor {
    /// The layout is that of "Kernel Descriptor" in LLVM's guide to the AMDGPU back end.
    pub fn parse(bytes: &[u8], generation: &Generation) -> Self {
        let number = |at: usize, length: usize| value_of(&bytes[at..at + length]);
        let [rsrc3, rsrc1, rsrc2, properties] = [44, 48, 52, 56].map(|at| number(at, 4));
        let has = |word: u64, bit: u32| word >> bit & 1 != 0;

        // The queue is never read, and the stacks of every wave start at 0.
        let of_user = [
            (4, Some(Preset::StackBuffer)),
            (2, Some(Preset::DispatchPacket)),
            (2, None),
            (2, Some(Preset::Arguments)),
            (2, Some(Preset::DispatchId)),
            (2, None),
            (1, Some(Preset::StackBytes)),
        ];
        let of_system = [7, 8, 9].map(|bit| (bit, Some(Preset::Team(bit as usize - 7))));
        let of_system = of_system.into_iter().chain([(10, Some(Preset::TeamInfo)), (0, None)]);
        let (mut presets, mut next) = (Vec::new(), 0);
        for ((count, preset), _) in of_user.into_iter().zip(0..).filter(|it| has(properties, it.1))
        {
            presets.push((next, count, preset));
            next += count;
        }
        let enabled = of_system.filter(|it| has(rsrc2, it.0));
        presets.extend(enabled.zip((rsrc2 >> 1 & 31) as Register..).map(|(it, at)| (at, 1, it.1)));

        let all = ((rsrc1 & 63) as Register + 1) * 8;
        let vector = match generation.has_accumulators {
            true => all.min(((rsrc3 & 63) as Register + 1) * 4),
            false => all,
        };
        let has_own_caches = has(rsrc1, 29);
        Self {
            shared_bytes: number(0, 4),
            stack_bytes: number(4, 4),
            has_dynamic_stack: has(properties, 11),
            argument_bytes: number(8, 4),
            entry_offset: number(16, 8) as i64,
            lanes: if has(properties, 10) { 32 } else { 64 },
            registers: [vector, all - vector],
            mode: (rsrc1 >> 12 & 0xff | (rsrc1 >> 21 & 1) << 8 | (rsrc1 >> 23 & 1) << 9) as u32,
            team_shares_cache: generation.team_shares_cache || !has_own_caches,
            presets,
        }
    }
}
