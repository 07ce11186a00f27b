//! A team's shared memory.

use std::{ops::Range, rc::Rc};

use super::address::{Action, value_of};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    protocol::GARBAGE,
};

/// Where a module's shared variables lie.
#[derive(Default)]
pub struct SharedLayout {
    /// Those that the simulator placed, after any that have fixed addresses.
    pub variables: Vec<(Range<u64>, String)>,
    pub dynamic_start: u64,
}

impl SharedLayout {
    pub fn name_at(&self, offset: u32) -> Option<&str> {
        let found = self.variables.iter().find(|(range, _)| range.contains(&offset.into()));
        found.map(|(_, name)| name.trim_matches('`'))
    }
}

#[derive(Clone)]
pub struct SharedMemory {
    bytes: Vec<u8>,
    /// Whether each byte belongs to a variable.
    usable: Rc<[bool]>,
    variables: Rc<[(Range<u64>, String)]>,
}

impl SharedMemory {
    pub fn new(layout: &SharedLayout, fixed_bytes: u64, dynamic_bytes: u64) -> Self {
        let dynamic = layout.dynamic_start..layout.dynamic_start + dynamic_bytes;
        let mut usable = vec![false; dynamic.end as usize];
        let mut variables = layout.variables.clone();
        variables.push((dynamic, "dynamic shared memory".to_owned()));
        variables.push((0..fixed_bytes, "the kernel's shared variables".to_owned()));
        variables.retain(|(range, _)| !range.is_empty());
        for (range, _) in &variables {
            usable[range.start as usize..range.end as usize].fill(true);
        }
        let bytes = vec![GARBAGE; usable.len()];
        Self { bytes, usable: usable.into(), variables: variables.into() }
    }

    #[inline]
    pub fn check(&self, offset: u32, bytes: u64, action: Action) -> Outcome {
        let usable = |at: u64| self.usable.get(at as usize) == Some(&true);
        if usable(offset.into()) && usable(u64::from(offset) + bytes - 1) {
            return Ok(());
        }
        Err(self.explain(offset, bytes, action))
    }

    #[cold]
    fn explain(&self, offset: u32, bytes: u64, action: Action) -> Box<Fault> {
        let detail = format!("{action} of {bytes} bytes at {}", self.describe(offset));
        Fault::new(FaultKind::SharedOutOfBounds, detail)
    }

    /// An offset in terms of the nearest variable.
    pub fn describe(&self, offset: u32) -> String {
        let at = i64::from(offset as i32);
        let distance =
            |range: &Range<u64>| at.abs_diff(at.clamp(range.start as i64, range.end as i64 - 1));
        match self.variables.iter().min_by_key(|(range, _)| distance(range)) {
            Some((Range { start, end }, name)) => {
                format!("offset {} of {name} ({} bytes)", at - *start as i64, end - start)
            }
            None => format!("offset {at}, in a kernel with no shared memory"),
        }
    }

    #[inline]
    pub fn read(&self, offset: u32, bytes: u64) -> u64 {
        value_of(&self.bytes[offset as usize..][..bytes as usize])
    }

    #[inline]
    pub fn write(&mut self, offset: u32, bytes: u64, value: u64) {
        let place = &mut self.bytes[offset as usize..][..bytes as usize];
        place.copy_from_slice(&value.to_le_bytes()[..bytes as usize]);
    }
}
