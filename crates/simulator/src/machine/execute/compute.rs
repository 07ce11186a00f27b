//! Arithmetic, for the whole wave or for each lane.

use std::array;

use super::stepper::Stepper;
use crate::{
    fault::{FaultKind, Outcome},
    lanes::{self, Mask, Row, low_bits},
    machine::step::{Compute, Destination, FLAT_SCRATCH, Flush, Location, M0, Register, VCC},
};

/// In the mode register: rounding to nearest, with subnormals for halves and doubles.
const USUAL_MODE: (u32, u32) = (0b1100_1111, 0b1100_0000);
const KEEPS_SUBNORMAL_OPERANDS: u32 = 1 << 4;
const KEEPS_SUBNORMAL_RESULTS: u32 = 1 << 5;

fn flush(single: u64) -> u64 {
    if single & 0x7f80_0000 == 0 { single & 1 << 31 } else { single }
}

impl Stepper<'_, '_> {
    /// The operands, and the result, in which a subnormal counts as zero.
    #[inline]
    fn flushed(&self, part: &Compute) -> Outcome<u32> {
        let mode = self.wave.mode;
        if part.is_float && mode & USUAL_MODE.0 != USUAL_MODE.1 {
            let why = "with directed rounding, or without subnormal doubles";
            return Err(self.fault(FaultKind::Unsupported, why));
        }
        let unless = |bit: u32, operands: u32| if mode & bit == 0 { operands } else { 0 };
        Ok(part.singles
            & match part.flush {
                Flush::Never => 0,
                Flush::Always => u32::MAX,
                Flush::ByMode => {
                    unless(KEEPS_SUBNORMAL_OPERANDS, !Compute::RESULT)
                        | unless(KEEPS_SUBNORMAL_RESULTS, Compute::RESULT)
                }
            })
    }

    #[inline]
    pub fn scalar(&mut self, parts: &[Compute]) -> Outcome {
        let Some((part, others)) = parts.split_first() else { return Ok(()) };
        let flushed = self.flushed(part)?;
        let flush_if = |bit: u32, value| if flushed & bit == 0 { value } else { flush(value) };
        let mut operands = [0; 3];
        for (index, (operand, source)) in operands.iter_mut().zip(&part.sources).enumerate() {
            *operand = flush_if(1 << index, self.registers.value(source));
        }
        let value = flush_if(Compute::RESULT, part.value.one(operands));
        if !others.is_empty() {
            self.scalar(others)?;
        }
        let value = part.changes.iter().fold(value, |value, it| it.one([value, 0, 0]));
        self.registers.set(part.to, value);
        if let Some((flag, to)) = &part.flag {
            self.registers.set(*to, flag.one(operands));
        }
        Ok(())
    }

    #[inline]
    pub fn vector(&mut self, parts: &[Compute]) -> Outcome {
        let (results, mut masks) = (&self.kernel.results, [0; 2]);
        for ((part, [value, flag]), mask) in parts.iter().zip(results).zip(&mut masks) {
            *mask = self.evaluate(part, value, flag)?;
        }
        for ((part, [value, flag]), mask) in parts.iter().zip(results).zip(masks) {
            self.registers.set_lanes(part.to, value, mask);
            part.flag.iter().for_each(|(_, to)| self.registers.set_lanes(*to, flag, mask));
        }
        Ok(())
    }

    /// Returns the lanes that have a result.
    #[inline]
    fn evaluate(&mut self, part: &Compute, value: &Row, flag: &Row) -> Outcome<Mask> {
        let (registers, spare, flushed) =
            (self.registers, &self.kernel.operands, self.flushed(part)?);
        let mut mask = registers.exec();
        let mut rows: [&Row; 3] = array::from_fn(|index| &spare[index][..]);
        for (index, source) in part.sources.iter().enumerate() {
            rows[index] = match &part.dpp {
                Some(dpp) if index == 0 => {
                    let all = registers.values(source, low_bits(registers.lanes as u32), &spare[3]);
                    mask = self.gather(&spare[0], all, dpp, |lane| dpp.sources[lane]);
                    &spare[0]
                }
                _ => registers.values(source, mask, &spare[index]),
            };
            if flushed >> index & 1 != 0 {
                lanes::update(&spare[index], rows[index], mask, |_, it| flush(it));
                rows[index] = &spare[index];
            }
        }
        part.value.all(value, rows, mask);
        if let Some(other) = &part.value_under_vcc {
            other.all(value, rows, mask & registers.mask(VCC));
        }
        if flushed & Compute::RESULT != 0 {
            lanes::update(value, value, mask, |it, _| flush(it));
        }
        part.changes.iter().for_each(|change| change.all(value, [value; 3], mask));
        part.flag.iter().for_each(|(function, _)| function.all(flag, rows, mask));
        Ok(mask)
    }

    /// Adds some bits of `m0` to the numbers of some operands. Past the wave's registers, a source
    /// is the first register and a result is lost.
    #[cold]
    pub fn indexed(
        &mut self,
        part: &Compute,
        operands: u32,
        bits: u64,
        is_scalar: bool,
    ) -> Outcome {
        let index = self.registers.scalar(M0, false) & bits;
        let count = if is_scalar { FLAT_SCRATCH } else { self.kernel.descriptor.registers[0] };
        let moved = |register: Register, is_wide: bool| {
            let end = u64::from(register) + index + 1 + u64::from(is_wide);
            (end <= count.into()).then(|| register + index as Register)
        };
        let mut part = part.clone();
        for (source, _) in
            part.sources.iter_mut().zip(0..).filter(|(_, at)| operands >> at & 1 != 0)
        {
            match (&mut source.location, is_scalar) {
                (Location::Vector(register), _) | (Location::Scalar(register), true) => {
                    *register = moved(*register, source.is_wide).unwrap_or(0);
                }
                _ => {}
            }
        }
        if operands & Compute::RESULT != 0 {
            let (Destination::Vector { register, is_wide }
            | Destination::Scalar { register, is_wide }) = &mut part.to
            else {
                return Err(self.fault(FaultKind::Unsupported, "with an index"));
            };
            let Some(to) = moved(*register, *is_wide) else { return Ok(()) };
            *register = to;
        }
        if is_scalar { self.scalar(&[part]) } else { self.vector(&[part]) }
    }
}
