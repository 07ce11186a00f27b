//! How a loop's schedule is encoded.

/// `omp_sched_t`.
pub struct RunSchedule;

impl RunSchedule {
    pub const STATIC: u32 = 1;
    pub const DYNAMIC: u32 = 2;
    pub const GUIDED: u32 = 3;
    pub const AUTO: u32 = 4;
    pub const MONOTONIC: u32 = 1 << 31;
}

/// A loop's schedule as the compiler encodes it: a kind in the low five bits, 32 for unordered,
/// 64 for ordered, and modifiers above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Schedule(pub u32);

impl Schedule {
    pub const STATIC_CHUNKED: Self = Self(33);
    pub const STATIC: Self = Self(34);
    pub const DISTRIBUTE_CHUNKED: Self = Self(91);
    pub const DISTRIBUTE: Self = Self(92);

    fn kind(self) -> u32 {
        self.0 % 32
    }

    /// Without `monotonic` and `nonmonotonic`.
    pub fn without_modifiers(self) -> Self {
        Self(self.0 & !(3 << 29))
    }

    pub fn is_distribute(self) -> bool {
        matches!(self.kind(), 27 | 28)
    }

    pub fn is_ordered(self) -> bool {
        self.0 & 64 != 0
    }

    pub fn has_chunk(self) -> bool {
        !matches!(self.kind(), 2 | 28)
    }

    /// The matching `RunSchedule`, or `None` for `schedule(runtime)`.
    pub fn fixed_kind(self) -> Option<u32> {
        match self.kind() {
            1 | 2 | 13 => Some(RunSchedule::STATIC),
            4 | 14 => Some(RunSchedule::GUIDED),
            5 | 15 => None,
            _ => Some(RunSchedule::DYNAMIC),
        }
    }
}
