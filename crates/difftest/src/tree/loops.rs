//! Loops in OpenMP's canonical form.

use super::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub counter: Scalar,
    pub first: i128,
    pub step: i32,
    /// The most iterations that it has.
    pub trips: u32,
    pub test: Test,
    pub bound: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Exclusive,
    Inclusive,
    NotEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Constant,
    RunTime,
    /// The trip count is the key modulo `trips + 1`.
    Varying,
}

impl Loop {
    /// An `int` that counts up from zero.
    pub fn plain(trips: u32, bound: Bound) -> Self {
        Self { counter: Scalar::I32, first: 0, step: 1, trips, test: Test::Exclusive, bound }
    }

    pub fn inclusive(self) -> Self {
        Self { test: Test::Inclusive, ..self }
    }

    pub fn trips_at(&self, key: u32) -> u32 {
        if self.bound == Bound::Varying { key % (self.trips + 1) } else { self.trips }
    }

    pub fn may_be_empty(&self) -> bool {
        self.trips == 0 || self.bound == Bound::Varying
    }

    /// What the counter is compared with if the loop has `trips` iterations.
    pub fn end(&self, trips: u32) -> i128 {
        let past_the_end = self.first + i128::from(self.step) * i128::from(trips);
        past_the_end - if self.test == Test::Inclusive { self.step.signum().into() } else { 0 }
    }

    /// Whether the counter, the bounds and the terms of the trip count fit the counter's type.
    pub fn is_valid(&self) -> bool {
        let step = i128::from(self.step);
        let values = [self.end(0), self.first, self.first + step * i128::from(self.trips)];
        values.iter().all(|value| self.counter.range().contains(value))
            && step.abs() * i128::from(self.trips + 1) < 1 << (self.counter.bits() - 1)
            && (self.test != Test::NotEqual || step.abs() == 1)
    }
}
