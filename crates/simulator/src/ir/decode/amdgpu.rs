//! The `llvm.amdgcn` intrinsics.

use super::{
    decoder::{Call, Decoder},
    intrinsics::axis,
    types::Types,
};
use crate::{
    arithmetic::Operator,
    device::{
        Special,
        memory::{PRIVATE_WINDOW, SHARED_WINDOW},
    },
    ir::{
        code::{Dpp, Exchange, Op, Slot},
        unsupported::{Decoded, Unsupported},
    },
    lanes::{function, low_bits},
};

impl Decoder<'_> {
    pub fn amdgpu_intrinsic(&mut self, name: &str, call: Call) -> Decoded<()> {
        let Call { to, ty, arguments } = call;
        if let Some(name) = name.strip_prefix("workitem.id.") {
            return self.special(call, Special::Thread(axis(name)?));
        }
        if let Some(name) = name.strip_prefix("workgroup.id.") {
            return self.special(call, Special::Team(axis(name)?));
        }
        match name {
            "kernarg.segment.ptr" => self.special(call, Special::Arguments)?,
            "implicitarg.ptr" => self.special(call, Special::ImplicitArguments)?,
            "dispatch.ptr" => self.special(call, Special::DispatchPacket)?,
            "lds.kernel.id" => self.emit(Op::LdsKernelId { to }),
            "wave.id" => self.special(call, Special::Warp)?,
            "s.memtime" | "s.memrealtime" => self.special(call, Special::Clock)?,
            "wavefrontsize" => self.assign_number(to, self.constants.arch.wave_size.into()),
            "is.shared" => self.window_test(call, |window| window == SHARED_WINDOW)?,
            "is.private" => self.window_test(call, |window| window == PRIVATE_WINDOW)?,
            "mbcnt.lo" | "mbcnt.hi" => {
                let (lane, first) = (self.temporary(1), if name == "mbcnt.lo" { 0 } else { 32 });
                self.emit(Op::Read { to: lane, what: Special::Lane });
                let count = function(move |mask, start, lane| {
                    let below = (mask << first & low_bits(lane as u32)).count_ones();
                    below.wrapping_add(start as u32).into()
                });
                let from = [self.all_slots(arguments)?, vec![lane]].concat();
                self.compute(to, &from, count);
            }

            "s.barrier" => {
                let aligned = self.function.is_aligned_barrier;
                self.emit(Op::Barrier { name: Slot::ZERO, threads: None, aligned });
            }
            "wave.barrier" => self.exchange(to, Exchange::Barrier, None, &[]),
            "ballot" => {
                let condition = self.slot(arguments[0])?;
                self.exchange(to, Exchange::Ballot, None, &[condition]);
                let mask = low_bits(self.program.scalar(ty)?.bits());
                self.compute(to, &[to], function(move |all, _, _| all & mask));
            }
            "readfirstlane" | "readlane" => {
                let kind =
                    if name == "readlane" { Exchange::ReadLane } else { Exchange::FirstLane };
                let lane = self.all_slots(&arguments[1..])?;
                for (index, part) in self.slots(arguments[0])?.into_iter().enumerate() {
                    self.exchange(to.plus(index), kind, None, &[&[part], &*lane].concat());
                }
            }
            "update.dpp" => {
                let number = |at: usize| self.constants.number(arguments[at]).unwrap_or(0);
                let (control, rows, banks) = (number(2) as u16, number(3) as u8, number(4) as u8);
                let kind = Exchange::Dpp(Dpp { control, rows, banks, zeroes: number(5) != 0 });
                if !matches!(control, 0..=0xff | 0x101..=0x12f | 0x140..=0x143) {
                    return Err(Unsupported::Form);
                }
                let parts = self.slots(arguments[1])?.into_iter().zip(self.slots(arguments[0])?);
                for (index, (value, kept)) in parts.enumerate() {
                    self.exchange(to.plus(index), kind, None, &[value, kept]);
                }
            }
            "ds.bpermute" => {
                let from = [self.slot(arguments[1])?, self.slot(arguments[0])?];
                self.exchange(to, Exchange::Permute, None, &from);
            }
            "s.sleep" | "s.sleep.var" => self.emit(Op::Sleep),
            "endpgm" => self.emit(Op::Exit),
            "s.waitcnt" | "s.nop" | "s.setprio" | "sched.barrier" | "sched.group.barrier" => {}
            _ => self.arithmetic(Operator::of_intrinsic(&format!("amdgcn.{name}")), call)?,
        }
        Ok(())
    }
}
