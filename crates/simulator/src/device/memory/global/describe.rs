//! Addresses in words.

use super::{Allocation, GlobalMemory, Owner};
use crate::{
    device::memory::address::Action,
    fault::{Fault, FaultKind},
};

impl GlobalMemory {
    #[cold]
    pub(super) fn fault(
        &self,
        kind: FaultKind,
        address: u64,
        bytes: u64,
        action: Action,
    ) -> Box<Fault> {
        let fault =
            Fault::new(kind, format!("{action} of {bytes} bytes at {}", self.describe(address)));
        let found = self.nearest(address).map(|at| &self.allocations[at]);
        let foreign = found.filter(|it| {
            it.span.holds(address, bytes)
                && it.tenant.device != self.tenant.device
                && action != Action::HostCopy
        });
        fault.with_help(foreign.map(|it| {
            format!(
                "that is on device {}, and the kernel runs on device {}; map or copy it there",
                it.tenant.device, self.tenant.device
            )
        }))
    }

    /// The name of the allocation that holds an address.
    pub fn name_at(&self, address: u64) -> Option<&str> {
        let found = &self.allocations[self.nearest(address)?];
        found.name.as_deref().filter(|_| found.span.holds(address, 1) && found.blocks.is_none())
    }

    /// An address in terms of the nearest allocation.
    pub fn describe(&self, address: u64) -> String {
        let Some(Allocation { span, name, blocks, .. }) =
            self.nearest(address).map(|at| &self.allocations[at])
        else {
            let cause = match address {
                ..4096 => "a null pointer",
                _ if address >> 48 == 0xa5a5 => "a pointer that was never set",
                _ => "not device memory (a host pointer needs a map clause)",
            };
            return format!("{address:#x}, which is {cause}");
        };
        let block = blocks.as_ref().and_then(|blocks| blocks.nearest(address));
        let what = match name {
            _ if block.is_some() || span.owner == Owner::Heap => "a heap block",
            Some(name) => &format!("`{name}`"),
            None => "an allocation",
        };
        let (start, bytes) = block.unwrap_or((span.start, span.bytes));
        format!("offset {} of {what} ({bytes} bytes)", address.wrapping_sub(start) as i64)
    }
}
