//! The intrinsics that every target has.

use super::{
    decoder::{Call, Decoder},
    types::Types,
};
use crate::{
    arithmetic::{self, FloatFormat, FloatOp, IntegerOp, Operator, Scalar},
    device::{Atomicity, Special, memory::window},
    ir::{
        code::{Address, Exchange, Op, Slot},
        plain::Shape,
        unsupported::{Decoded, Unsupported},
    },
    lanes::{function, low_bits},
};

/// A name without the types that end it: `fma.v2f32` is `fma`.
fn without_types(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let scalar =
            part.strip_prefix('v').map_or(part, |rest| rest.trim_start_matches(char::is_numeric));
        let width = ["bf", "f", "i", "p"].iter().find_map(|kind| scalar.strip_prefix(kind));
        width.is_some_and(|width| width.parse::<u32>().is_ok())
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
}

/// An axis by its letter.
pub fn axis(name: &str) -> Decoded<usize> {
    ["x", "y", "z"].iter().position(|&axis| axis == name).ok_or(Unsupported::Form)
}

/// The two results of `sadd.with.overflow` and its like.
fn with_overflow(name: &str) -> Decoded<[IntegerOp; 2]> {
    use IntegerOp::*;
    Ok(match name {
        "uadd" => [Add, UAddOverflows],
        "usub" => [Sub, USubOverflows],
        "umul" => [Mul, UMulOverflows],
        "sadd" => [Add, SAddOverflows],
        "ssub" => [Sub, SSubOverflows],
        "smul" => [Mul, SMulOverflows],
        _ => return Err(Unsupported::Form),
    })
}

impl Decoder<'_> {
    pub fn intrinsic(&mut self, name: &str, call: Call) -> Decoded<()> {
        let Call { to, ty, arguments } = call;
        let name = without_types(name);
        match name.split_once('.').unwrap_or((name, "")) {
            ("amdgcn", rest) => return self.amdgpu_intrinsic(rest, call),
            ("nvvm", rest) => return self.nvptx_intrinsic(rest, call),
            ("lifetime" | "invariant" | "dbg" | "donothing" | "sideeffect" | "va_end", _)
            | ("experimental", "noalias.scope.decl")
            | ("prefetch" | "var" | "fake", _) => {}
            ("assume", _) => {
                self.counted = false;
                let condition = self.slot(arguments[0])?;
                self.emit(Op::Assume(condition));
            }
            ("expect" | "launder" | "strip" | "annotation" | "threadlocal", _)
            | ("ptr", "annotation") => self.assign(to, arguments[0])?,
            // A kernel has no caller, and NVIDIA's GPUs never tell.
            ("is", "constant") | ("returnaddress", _) => self.assign_number(to, 0),
            ("objectsize", _) => {
                let wants_minimum = self.constants.number(arguments[1]) == Some(1);
                let unknown = low_bits(self.program.scalar(ty)?.bits());
                self.assign_number(to, if wants_minimum { 0 } else { unknown });
            }
            ("trap" | "debugtrap" | "ubsantrap", _) => self.emit(Op::Trap),
            ("readcyclecounter" | "readsteadycounter", _) => self.special(call, Special::Clock)?,

            ("memcpy" | "memmove", "" | "inline") => {
                let (to, from) = (self.address(arguments[0])?, self.address(arguments[1])?);
                let bytes = self.slot(arguments[2])?;
                self.emit(Op::CopyMemory { to, from, bytes });
            }
            ("memset", "" | "inline") => {
                let to = self.address(arguments[0])?;
                let (value, bytes) = (self.slot(arguments[1])?, self.slot(arguments[2])?);
                self.emit(Op::FillMemory { to, value, bytes });
            }
            ("stacksave", _) => self.emit(Op::SaveStack { to }),
            ("stackrestore", _) => {
                let from = self.slot(arguments[0])?;
                self.emit(Op::RestoreStack { from });
            }
            // A `va_list` is a flat pointer to the next argument.
            ("va_start", _) => {
                let at = Address { bits: 64, ..self.address(arguments[0])? };
                self.emit(Op::Store {
                    from: self.variadic_arguments,
                    at,
                    atomicity: Atomicity::NOT_ATOMIC,
                });
            }
            ("va_copy", _) => {
                let (to, from) = (self.address(arguments[0])?, self.address(arguments[1])?);
                let bytes = self.pool.number(8);
                self.emit(Op::CopyMemory { to, from, bytes });
            }

            ("vector", rest) => self.reduce(rest.strip_prefix("reduce.").unwrap_or(name), call)?,
            (operation, "with.overflow") => {
                self.pair(with_overflow(operation)?, call)?;
            }
            ("convert", "from.fp16") => {
                let widen = arithmetic::narrow(
                    FloatOp::FpExt.into(),
                    Scalar::Float(FloatFormat::Half),
                    self.program.scalar(ty)?,
                );
                let from = self.slot(arguments[0])?;
                self.compute(to, &[from], widen.ok_or(Unsupported::Form)?);
            }
            ("frexp", _) => self.pair([FloatOp::FrexpFraction, FloatOp::FrexpExponent], call)?,
            ("modf", _) => self.pair([FloatOp::ModfFraction, FloatOp::Trunc], call)?,
            ("sincos", _) => self.pair([FloatOp::Sin, FloatOp::Cos], call)?,
            _ => self.arithmetic(Operator::of_intrinsic(name), call)?,
        }
        Ok(())
    }

    /// An intrinsic that only computes, if its name has given an operator.
    pub fn arithmetic(&mut self, operator: Option<Operator>, call: Call) -> Decoded<()> {
        self.elementwise(operator.ok_or(Unsupported::Form)?, call.to, call.ty, call.arguments)
    }

    /// An intrinsic whose result is a structure of two.
    fn pair(
        &mut self,
        operators: [impl Into<Operator>; 2],
        Call { mut to, ty, arguments }: Call,
    ) -> Decoded<()> {
        let Shape::Struct(fields) = self.program.shape(ty) else { return Err(Unsupported::Form) };
        for (operator, &(_, field)) in operators.into_iter().zip(fields) {
            self.elementwise(operator.into(), to, field, arguments)?;
            to = to.plus(self.program.width(field));
        }
        Ok(())
    }

    /// Folds a vector from the left, after the starting value if there is one.
    fn reduce(&mut self, name: &str, Call { to, ty, arguments }: Call) -> Decoded<()> {
        let operator = match name {
            "fmin" => FloatOp::MinNum.into(),
            "fmax" => FloatOp::MaxNum.into(),
            "fminimum" => FloatOp::Minimum.into(),
            "fmaximum" => FloatOp::Maximum.into(),
            same => Operator::of_intrinsic(same).ok_or(Unsupported::Form)?,
        };
        let (all, limbs) = (self.all_slots(arguments)?, self.program.width(ty));
        let total: Vec<_> = (0..limbs).map(|limb| to.plus(limb)).collect();
        self.copy(to, &all[..limbs]);
        let mut rest = all.chunks(limbs).skip(1);
        rest.try_for_each(|next| self.element(operator, to, (ty, ty), &[&total, next]))
    }

    pub fn special(&mut self, call: Call, what: Special) -> Decoded<()> {
        self.emit(Op::Read { to: call.to, what });
        let mask = low_bits(self.program.scalar(call.ty)?.bits());
        if matches!(what, Special::Clock) {
            self.compute(call.to, &[call.to], function(move |time, _, _| time & mask));
        }
        Ok(())
    }

    /// Whether a flat pointer passes a test of its window.
    pub fn window_test(&mut self, call: Call, test: fn(u64) -> bool) -> Decoded<()> {
        let pointer = self.slot(call.arguments[0])?;
        self.compute(call.to, &[pointer], function(move |at, _, _| test(window(at)).into()));
        Ok(())
    }

    pub fn exchange(&mut self, to: Slot, kind: Exchange, members: Option<Slot>, from: &[Slot]) {
        let to = if kind == Exchange::Barrier { self.temporary(1) } else { to };
        let from = std::array::from_fn(|index| *from.get(index).unwrap_or(&Slot::ZERO));
        self.emit(Op::Exchange { to, kind, members, from });
    }
}
