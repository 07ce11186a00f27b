//! A wave's registers, as sources and destinations.

use std::cell::Cell;

use crate::{
    arithmetic::signed,
    lanes::{self, Mask, Row, low_bits},
    machine::{
        descriptor::Descriptor,
        step::{
            ACCUMULATORS, Destination, EXEC, Location, Register, Rest, SCALAR_REGISTERS, Source,
        },
    },
    protocol::GARBAGE,
};

const WORD: u64 = u32::MAX as u64;

pub struct Registers {
    pub lanes: usize,
    /// With one more, so that any can be read as the first of a pair.
    scalar: [Cell<u32>; SCALAR_REGISTERS as usize + 1],
    scc: Cell<bool>,
    /// A row of words for each vector register, and then for each accumulation register.
    vector: Vec<Cell<u64>>,
    first_accumulator: Register,
}

impl Registers {
    pub fn new(&Descriptor { lanes, registers: [vector, accumulators], .. }: &Descriptor) -> Self {
        let garbage = u32::from_le_bytes([GARBAGE; 4]);
        Self {
            lanes,
            scalar: std::array::from_fn(|_| Cell::new(garbage)),
            scc: Cell::new(false),
            vector: vec![Cell::new(garbage.into()); usize::from(vector + accumulators) * lanes],
            first_accumulator: vector,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = u64> {
        let scalar = self.scalar.iter().map(|it| it.get().into());
        scalar.chain([self.scc.get().into()]).chain(self.vector.iter().map(Cell::get))
    }

    #[inline]
    pub fn scalar(&self, register: Register, is_wide: bool) -> u64 {
        let word = |at: Register| u64::from(self.scalar[usize::from(at)].get());
        if is_wide { word(register) | word(register + 1) << 32 } else { word(register) }
    }

    #[inline]
    pub fn set_scalar(&self, register: Register, is_wide: bool, value: u64) {
        self.scalar[usize::from(register)].set(value as u32);
        if is_wide {
            self.scalar[usize::from(register) + 1].set((value >> 32) as u32);
        }
    }

    #[inline]
    pub fn mask(&self, register: Register) -> Mask {
        self.scalar(register, self.lanes == 64)
    }

    #[inline]
    pub fn exec(&self) -> Mask {
        self.mask(EXEC)
    }

    pub fn scc(&self) -> bool {
        self.scc.get()
    }

    #[inline]
    pub fn row(&self, register: Register) -> &Row {
        let index =
            register.checked_sub(ACCUMULATORS).map_or(register, |it| self.first_accumulator + it);
        &self.vector[usize::from(index) * self.lanes..][..self.lanes]
    }

    /// The value of a source that is the same in all lanes. Of another, it is that of lane 0.
    #[inline]
    pub fn value(&self, source: &Source) -> u64 {
        let value = match source.location {
            Location::Constant(value) => value,
            Location::Scalar(register) => self.scalar(register, source.is_wide),
            Location::Scc => self.scc.get().into(),
            Location::Vector(register) => self.row(register)[0].get(),
            Location::LaneBit(register) => self.mask(register) & 1,
            Location::Lane => 0,
        };
        source.changes.iter().fold(value, |value, change| change.one([value, 0, 0]))
    }

    /// The values of some lanes, which are in `spare` unless a register holds them as they are.
    #[inline]
    pub fn values<'a>(&'a self, source: &Source, mask: Mask, spare: &'a Row) -> &'a Row {
        let spare = &spare[..self.lanes];
        let mut values = spare;
        match source.location {
            Location::Vector(register) if source.is_wide => {
                let words = self.row(register).iter().zip(self.row(register + 1));
                (spare.iter().zip(words))
                    .for_each(|(to, (low, high))| to.set(low.get() | high.get() << 32));
            }
            Location::Vector(register) => values = self.row(register),
            Location::LaneBit(register) => {
                let bits = self.mask(register);
                lanes::fill(spare, mask, |lane| bits >> lane & 1);
            }
            Location::Lane => lanes::fill(spare, mask, |lane| lane as u64),
            Location::Constant(_) | Location::Scalar(_) | Location::Scc => {
                let value = self.value(source);
                spare.iter().for_each(|to| to.set(value));
                return spare;
            }
        }
        for change in &source.changes {
            change.all(spare, [values; 3], mask);
            values = spare;
        }
        values
    }

    /// Writes a result of the whole wave.
    #[inline]
    pub fn set(&self, to: Destination, value: u64) {
        match to {
            Destination::Scc => self.scc.set(value != 0),
            Destination::Scalar { register, is_wide } => self.set_scalar(register, is_wide, value),
            Destination::Mask(register) => self.set_scalar(register, self.lanes == 64, value),
            Destination::Discard | Destination::Vector { .. } | Destination::Field { .. } => {}
        }
    }

    /// Writes a result for each of some lanes.
    #[inline]
    pub fn set_lanes(&self, to: Destination, values: &Row, mask: Mask) {
        match to {
            Destination::Vector { register, is_wide } => {
                lanes::update(self.row(register), values, mask, |_, value| value & WORD);
                if is_wide {
                    lanes::update(self.row(register + 1), values, mask, |_, value| value >> 32);
                }
            }
            Destination::Field { register, shift, bits, rest } => {
                let (row, field) = (self.row(register), low_bits(bits) << shift);
                match rest {
                    Rest::Kept => lanes::update(row, values, mask, |old, new| {
                        old & !field | new << shift & field
                    }),
                    Rest::Cleared => {
                        lanes::update(row, values, mask, |_, new| new << shift & field)
                    }
                    Rest::SignExtended => lanes::update(row, values, mask, |_, new| {
                        (signed(new, bits) as u64) << shift & WORD
                    }),
                }
            }
            Destination::Discard => {}
            _ => {
                let values = values[..self.lanes].iter();
                self.set(to, values.rfold(0, |all, value| all << 1 | value.get() & 1) & mask);
            }
        }
    }
}
