//! Branches, waits, barriers, fences, and the wave's own state.

use super::{Decoder, operands::copy};
use crate::{
    device::{InstructionKind, Scope},
    machine::{
        operations::Type,
        step::{Condition, Counter, EXEC, Op, Source, VCC},
    },
};

/// What only matters to the time that a wave takes, or waits for what no compute kernel does.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "s_nop", "s_delay_alu", "s_clause", "s_wait_alu", "s_waitcnt_depctr", "s_setprio", "s_wakeup",
    "s_set_inst_prefetch_distance", "s_icache_inv", "s_dcache_inv", "s_dcache_inv_vol", "s_gl1_inv",
    "s_prefetch_data", "s_prefetch_data_pc_rel", "s_prefetch_inst", "s_prefetch_inst_pc_rel",
    "s_incperflevel", "s_decperflevel",
    "s_waitcnt_expcnt", "s_wait_expcnt", "s_wait_samplecnt", "s_wait_bvhcnt",
];

/// The numbers of `s_trap` for `llvm.trap` and for `llvm.debugtrap`, which needs a debugger.
const TRAP: i64 = 2;
const DEBUG_TRAP: i64 = 3;

impl Decoder<'_> {
    pub fn control(&mut self, name: &str) -> Option<(Op, InstructionKind)> {
        if HINTS.contains(&name) {
            self.assembly.modifiers.clear();
            return Some((Op::Nothing, InstructionKind::Wait));
        }
        (self.wait(name).map(|op| (op, InstructionKind::Wait)))
            .or_else(|| Some((self.branch(name)?, InstructionKind::Branch)))
            .or_else(|| Some((self.state(name)?, InstructionKind::Scalar)))
            .or_else(|| Some((self.fence(name)?, InstructionKind::VectorMemory)))
    }

    fn last_number(&self) -> Option<i64> {
        self.assembly.operands.last()?.number()
    }

    fn wait(&mut self, name: &str) -> Option<Op> {
        use Counter::*;
        let counts = |counters: &[Counter], count: i64| {
            Vec::from_iter(counters.iter().map(|&counter| (counter, count as u32)))
        };
        let counters: &[Counter] = match name {
            "s_waitcnt" => {
                self.assembly.take("expcnt");
                let named = [("vmcnt", &[Load][..]), ("lgkmcnt", &[Shared, Scalar])];
                let each = named.map(|(key, of)| Some(counts(of, self.assembly.take_number(key)?)));
                return Some(Op::Wait(each.into_iter().flatten().flatten().collect()));
            }
            "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
                let (first, both) =
                    (if name.contains("load") { Load } else { Store }, self.last_number()?);
                return Some(Op::Wait(
                    [counts(&[first], both >> 8 & 63), counts(&[Shared], both & 63)].concat(),
                ));
            }
            "s_wait_idle" => return Some(Op::Wait(counts(&[Load, Store, Shared, Scalar], 0))),
            "s_waitcnt_vmcnt" | "s_wait_loadcnt" => &[Load],
            "s_waitcnt_vscnt" | "s_wait_storecnt" => &[Store],
            "s_waitcnt_lgkmcnt" => &[Shared, Scalar],
            "s_wait_dscnt" => &[Shared],
            "s_wait_kmcnt" => &[Scalar],
            "s_sleep" | "s_sleep_var" => return Some(Op::Sleep),
            "s_barrier" => return Some(Op::Barrier),
            // The compiler puts the two halves of the team's barrier side by side.
            "s_barrier_signal" if self.last_number()? == -1 => return Some(Op::Nothing),
            "s_barrier_wait" if self.last_number()? as i16 == -1 => return Some(Op::Barrier),
            _ => return None,
        };
        let has_register = self.assembly.operands.iter().any(|it| it.halves().is_some());
        Some(Op::Wait(counts(counters, self.last_number().filter(|_| !has_register)?)))
    }

    fn branch(&mut self, name: &str) -> Option<Op> {
        let condition = match name {
            "s_branch" => Condition::Always,
            "s_cbranch_scc0" => Condition::Scc(false),
            "s_cbranch_scc1" => Condition::Scc(true),
            "s_cbranch_vccz" => Condition::Any(VCC, false),
            "s_cbranch_vccnz" => Condition::Any(VCC, true),
            "s_cbranch_execz" => Condition::Any(EXEC, false),
            "s_cbranch_execnz" => Condition::Any(EXEC, true),
            "s_setpc_b64" => {
                return Some(Op::Jump { to: self.operands::<1>()?[0].whole()?, link: None });
            }
            "s_swappc_b64" => {
                let [link, to] = self.operands()?;
                return Some(Op::Jump {
                    to: to.whole()?,
                    link: Some(link.destination(Type::U64)?),
                });
            }
            "s_call_b64" => {
                let ([link, _], distance) = (self.operands()?, self.context.word as i16);
                let to = self.context.next_address.wrapping_add_signed(4 * i64::from(distance));
                let link = Some(link.destination(Type::U64)?);
                return Some(Op::Jump { to: Source::constant(to), link });
            }
            "s_trap" if self.last_number()? == TRAP => return Some(Op::Trap),
            "s_trap" if self.last_number()? == DEBUG_TRAP => return Some(Op::Nothing),
            "s_endpgm" => return Some(Op::End),
            "s_code_end" => return Some(Op::EndOfCode),
            _ => return None,
        };
        let to = self.context.next.wrapping_add_signed((self.context.word as i16).into());
        Some(Op::Branch { to, condition })
    }

    fn state(&mut self, name: &str) -> Option<Op> {
        let word = self.context.word;
        // The bits of a hardware register that `s_getreg` and `s_setreg` name.
        let (shift, bits) = (word >> 6 & 31, (word >> 11 & 31) + 1);
        let first = self.assembly.operands.first().copied();
        Some(match name {
            "s_getpc_b64" => {
                let address = Source::constant(self.context.next_address);
                Op::Scalar(vec![copy(address, first?.destination(Type::U64)?)])
            }
            "s_memtime" | "s_memrealtime" | "s_sendmsg_rtn_b64" => {
                if name == "s_sendmsg_rtn_b64" {
                    self.assembly.take("sendmsg").filter(|it| *it == "MSG_RTN_GET_REALTIME")?;
                }
                let to = first?.destination(Type::U64)?;
                self.load_first_operand();
                Op::Clock { to, shift: 0, bits: 64, is_waited_for: true }
            }
            // It frees the vector registers just before the wave ends.
            "s_sendmsg" => {
                self.assembly.take("sendmsg").filter(|it| *it == "MSG_DEALLOC_VGPRS")?;
                Op::Nothing
            }
            "s_getreg_b32" => {
                let to = first?.destination(Type::U32)?;
                let clock = |shift| Op::Clock { to, shift, bits, is_waited_for: false };
                match self.hardware_register()? {
                    "MODE" => Op::ReadMode { to, shift, bits },
                    "SHADER_CYCLES" | "SHADER_CYCLES_LO" => clock(shift),
                    "SHADER_CYCLES_HI" => clock(32 + shift),
                    _ => return None,
                }
            }
            "s_setreg_b32" | "s_setreg_imm32_b32" => {
                self.hardware_register().filter(|it| *it == "MODE")?;
                Op::SetMode { from: first?.whole()?, shift, bits }
            }
            "s_round_mode" => Op::SetMode { from: first?.whole()?, shift: 0, bits: 4 },
            "s_denorm_mode" => Op::SetMode { from: first?.whole()?, shift: 4, bits: 4 },
            "s_set_gpr_idx_on" => {
                self.assembly.take("gpr_idx");
                Op::IndexMode(Some((first?.whole()?, word >> 8 & 15)))
            }
            "s_set_gpr_idx_off" => Op::IndexMode(None),
            _ => return None,
        })
    }

    fn hardware_register(&mut self) -> Option<&str> {
        let name = self.assembly.take("hwreg")?.split(',').next()?.strip_prefix("HW_REG_")?;
        Some(name.trim_start_matches("WAVE_"))
    }

    fn fence(&mut self, name: &str) -> Option<Op> {
        Some(match name {
            "buffer_wbinvl1" | "buffer_wbinvl1_vol" | "buffer_gl1_inv" => {
                Op::Invalidate(Scope::Device)
            }
            "buffer_gl0_inv" => Op::Invalidate(Scope::Team),
            // It leaves the first cache, which another instruction sees to.
            "buffer_invl2" => Op::Invalidate(Scope::Thread),
            "buffer_inv" | "global_inv" => Op::Invalidate(
                self.scope(self.context.generation.load_scopes).unwrap_or(Scope::Warp),
            ),
            "buffer_wbl2" | "global_wb" => {
                self.scope(&[]);
                Op::WriteBack
            }
            _ => return None,
        })
    }
}
