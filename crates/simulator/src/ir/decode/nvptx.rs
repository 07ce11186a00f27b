//! The `llvm.nvvm` intrinsics.

use super::{
    decoder::{Call, Decoder},
    intrinsics::axis,
    types::Types,
};
use crate::{
    arithmetic::{FloatOp, IntegerOp, Operator},
    device::{
        Atomicity, Ordering, Scope, Special,
        memory::{PRIVATE_WINDOW, SHARED_WINDOW},
    },
    ir::{
        code::{Exchange, Op, Reduction, Shuffle},
        plain::{Constant, Operand, Shape, Value},
        unsupported::{Decoded, Unsupported},
    },
    lanes::{function, low_bits},
};

fn exchange_kind(name: &str) -> Option<Exchange> {
    Some(match name {
        "bar.warp.sync" => Exchange::Barrier,
        "vote.ballot.sync" => Exchange::Ballot,
        "vote.all.sync" => Exchange::All,
        "vote.any.sync" => Exchange::Any,
        "vote.uni.sync" => Exchange::Uniform,
        "match.any.sync" => Exchange::Match,
        "shfl.sync.idx" => Exchange::Shuffle(Shuffle::Index),
        "shfl.sync.up" => Exchange::Shuffle(Shuffle::Up),
        "shfl.sync.down" => Exchange::Shuffle(Shuffle::Down),
        "shfl.sync.bfly" => Exchange::Shuffle(Shuffle::Butterfly),
        _ => return None,
    })
}

fn reduction(name: &str) -> Option<Reduction> {
    Some(match name {
        "add" => Reduction::Add,
        "and" => Reduction::And,
        "or" => Reduction::Or,
        "xor" => Reduction::Xor,
        "min" => Reduction::Min,
        "max" => Reduction::Max,
        "umin" => Reduction::UnsignedMin,
        "umax" => Reduction::UnsignedMax,
        _ => return None,
    })
}

impl Decoder<'_> {
    pub fn nvptx_intrinsic(&mut self, name: &str, call: Call) -> Decoded<()> {
        let Call { to, arguments, .. } = call;
        if let Some(register) = name.strip_prefix("read.ptx.sreg.") {
            return self.special_register(register, call);
        }
        if let Some(kind) = exchange_kind(name) {
            let from = self.all_slots(arguments)?;
            self.exchange(to, kind, Some(from[0]), &from[1..]);
            return Ok(());
        }
        if let Some(reduction) = name.strip_prefix("redux.sync.").and_then(reduction) {
            let from = self.all_slots(arguments)?;
            self.exchange(to, Exchange::Reduce(reduction), Some(from[1]), &from[..1]);
            return Ok(());
        }
        if let Some(name) = name.strip_prefix("atomic.") {
            return self.scoped_atomic(name, call);
        }
        let fence = |scope| Op::Fence(Atomicity { ordering: Ordering::AcquireRelease, scope });
        match name {
            "barrier.cta.sync.all"
            | "barrier.cta.sync.count"
            | "barrier.cta.sync.aligned.all"
            | "barrier.cta.sync.aligned.count" => {
                let from = self.all_slots(arguments)?;
                let aligned = name.contains("aligned");
                self.emit(Op::Barrier { name: from[0], threads: from.get(1).copied(), aligned });
            }
            "membar.cta" => self.emit(fence(Scope::Team)),
            "membar.gl" => self.emit(fence(Scope::Device)),
            "membar.sys" => self.emit(fence(Scope::System)),
            "activemask" => self.special(call, Special::ActiveLanes)?,
            "isspacep.shared" => self.window_test(call, |window| window == SHARED_WINDOW)?,
            "isspacep.local" => self.window_test(call, |window| window == PRIVATE_WINDOW)?,
            "isspacep.global" => {
                self.window_test(call, |window| {
                    ![SHARED_WINDOW, PRIVATE_WINDOW].contains(&window)
                })?;
            }
            "nanosleep" => self.emit(Op::Sleep),
            "exit" => self.emit(Op::Exit),
            "reflect" => self.reflect(call)?,
            _ => self.arithmetic(Operator::of_nvvm_intrinsic(name), call)?,
        }
        Ok(())
    }

    /// `atomicAdd_block` and its like, with names such as `add.gen.i.cta`.
    fn scoped_atomic(&mut self, name: &str, Call { to, arguments, .. }: Call) -> Decoded<()> {
        let (operation, rest) = name.split_once(".gen.").ok_or(Unsupported::Form)?;
        let scope = if rest.ends_with("cta") { Scope::Team } else { Scope::System };
        let atomicity = Atomicity { ordering: Ordering::Relaxed, scope };
        let operator = match operation {
            "cas" => {
                let results = self.temporary(2);
                self.cmpxchg(results, arguments, atomicity, Ordering::Relaxed)?;
                self.copy(to, &[results]);
                return Ok(());
            }
            "add" if rest.starts_with('f') => FloatOp::FAdd.into(),
            "exch" => Operator::Xchg,
            "max" => IntegerOp::SMax.into(),
            "min" => IntegerOp::SMin.into(),
            "inc" => IntegerOp::UIncWrap.into(),
            "dec" => IntegerOp::UDecWrap.into(),
            same => IntegerOp::named(same).ok_or(Unsupported::Form)?.into(),
        };
        self.atomic_rmw(to, operator, arguments, atomicity)
    }

    pub fn special_register(&mut self, name: &str, call: Call) -> Decoded<()> {
        let what = match name.split_once(['.', '_']).unwrap_or((name, "")) {
            ("tid", name) => Special::Thread(axis(name)?),
            ("ntid", name) => Special::Threads(axis(name)?),
            ("ctaid", name) => Special::Team(axis(name)?),
            ("nctaid", name) => Special::Teams(axis(name)?),
            ("gridid", _) => Special::Launch,
            ("laneid", _) => Special::Lane,
            ("warpid", _) => Special::Warp,
            ("clock" | "clock64" | "globaltimer", "" | "lo") => Special::Clock,
            ("dynamic", "smem_size") => Special::DynamicSharedBytes,
            ("warpsize", _) => {
                self.assign_number(call.to, self.constants.arch.wave_size.into());
                return Ok(());
            }
            ("lanemask", relation) => return self.lane_mask(relation, call),
            _ => return Err(Unsupported::Form),
        };
        self.special(call, what)
    }

    fn lane_mask(&mut self, relation: &str, call: Call) -> Decoded<()> {
        let lanes: fn(u32) -> u64 = match relation {
            "eq" => |lane| 1 << lane,
            "lt" => low_bits,
            "le" => |lane| low_bits(lane + 1),
            "ge" => |lane| !low_bits(lane),
            "gt" => |lane| !low_bits(lane + 1),
            _ => return Err(Unsupported::Form),
        };
        self.special(call, Special::Lane)?;
        let mask = function(move |lane, _, _| lanes(lane as u32) & low_bits(32));
        self.compute(call.to, &[call.to], mask);
        Ok(())
    }

    /// Answers as code generation would: the architecture's number, and no to every option.
    pub fn reflect(&mut self, call: Call) -> Decoded<()> {
        let question = self.text(call.arguments[0]).ok_or(Unsupported::ReflectOfVariable)?;
        let digits = self.constants.arch.name.trim_matches(|letter: char| !letter.is_numeric());
        let number = digits.parse::<u64>().unwrap_or(0) * 10;
        self.assign_number(call.to, if question == b"__CUDA_ARCH\0" { number } else { 0 });
        Ok(())
    }

    /// The constant string that a pointer points to.
    fn text(&self, pointer: Operand) -> Option<&[u8]> {
        let Value::Constant(index) = pointer.value else { return None };
        match (&self.program.constants[index], self.program.shape(pointer.ty)) {
            (Constant::Expression(cast), _) => self.text(*cast.operands.first()?),
            (Constant::Global(index), _) => self.text(self.program.globals[*index].initializer?),
            (Constant::Bytes(text), Shape::Array { .. }) => Some(text),
            _ => None,
        }
    }
}
