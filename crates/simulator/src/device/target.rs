//! One lane's access: which memory it reaches, and whether it may.

use super::{
    atomicity::Atomicity,
    memory::{Action, Owner, PRIVATE_WINDOW, SHARED_WINDOW, is_in_arena, window},
    operands::Instruction,
    races::{Access, Race},
    turn::Turn,
};
use crate::fault::{Fault, FaultKind, Outcome};

/// The memory that an address has been found to lie in.
#[derive(Clone, Copy)]
pub(super) enum Space {
    Global(Owner),
    /// The host's own, in this process.
    Host(u32),
    Shared,
    Private,
}

/// One lane's access to up to eight bytes.
#[derive(Clone, Copy)]
pub(super) struct Target {
    lane: usize,
    pub address: u64,
    pub bytes: u64,
    pub space: Space,
}

impl Turn<'_> {
    #[inline(always)]
    pub(super) fn target(
        &mut self,
        lane: usize,
        address: u64,
        bytes: u64,
        action: Action,
    ) -> Outcome<Target> {
        let space = match window(address) {
            SHARED_WINDOW => {
                self.team.memory.check(address as u32, bytes, action).map(|()| Space::Shared)
            }
            PRIVATE_WINDOW => self
                .warp
                .private
                .check(address as u32, bytes, 1 << lane, action)
                .map(|()| Space::Private),
            _ if is_in_arena(address) => {
                self.device.memory.find(address, bytes, action).map(Space::Global)
            }
            _ => self.host_space(address, bytes, action),
        };
        let space = space.inspect_err(|_| self.blame(1 << lane))?;
        Ok(Target { lane, address, bytes, space })
    }

    #[inline(never)]
    fn host_space(&mut self, address: u64, bytes: u64, action: Action) -> Outcome<Space> {
        let (device, request) = (&mut *self.device, &self.launch.request);
        if request.is_unified {
            let process = request.tenant.process;
            return device
                .unified
                .check(process, address, bytes, action)
                .map(|()| Space::Host(process));
        }
        device.memory.find(address, bytes, action).map(Space::Global).map_err(|fault| {
            let (tenant, arena) = (request.tenant, &device.memory.arena);
            fault.with_help(device.maps.advice_for_host_address(
                address,
                &request.pointers,
                tenant,
                arena,
            ))
        })
    }

    #[inline(always)]
    pub(super) fn read(&mut self, Target { lane, address, bytes, space }: Target) -> u64 {
        match space {
            Space::Global(_) => self.device.memory.arena.read(address, bytes),
            Space::Host(process) => self.device.unified.read(process, address, bytes),
            Space::Shared => self.team.memory.read(address as u32, bytes),
            Space::Private => self.warp.private.read(lane, address as u32, bytes),
        }
    }

    /// Returns whether the write changed memory that other threads can see.
    #[inline(always)]
    pub(super) fn write(&mut self, target: Target, value: u64) -> Outcome<bool> {
        let Target { lane, address, bytes, space } = target;
        let changes = !matches!(space, Space::Private) && self.read(target) != value;
        match space {
            Space::Private => self.warp.private.write(lane, address as u32, bytes, value),
            Space::Shared => self.team.memory.write(address as u32, bytes, value),
            Space::Host(process) => self.device.unified.write(process, address, bytes, value),
            Space::Global(Owner::Constant) => {
                self.blame(1 << lane);
                let place = self.device.memory.describe(address);
                return Err(Fault::new(FaultKind::ConstantWritten, format!("at {place}")));
            }
            Space::Global(owner) => {
                if owner == Owner::Pinned {
                    self.device.host.forget(address);
                }
                self.device.memory.arena.write(address, bytes, value);
            }
        }
        self.device.changes += u64::from(changes);
        Ok(changes)
    }

    /// Tells the race checker, if there is one.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        by: Instruction,
        target: Target,
        atomicity: Atomicity,
        reads: bool,
        write: Option<bool>,
    ) -> Outcome {
        let (Some(races), Some(clocks)) = (&mut self.device.races, &mut self.warp.clocks) else {
            return Ok(());
        };
        let shadow = match target.space {
            Space::Private | Space::Global(Owner::Constant) => return Ok(()),
            Space::Shared => Some(&mut self.team.shadow),
            Space::Global(_) | Space::Host(_) => None,
        };
        let Target { lane, address, bytes, .. } = target;
        let access = Access {
            lane,
            address,
            bytes,
            atomicity,
            reads,
            writes: write.is_some(),
            changes: write == Some(true),
            position: by.position,
            // The host orders some accesses to its memory, unseen.
            is_checked: !matches!(target.space, Space::Global(Owner::Pinned)),
        };
        races.record(shadow, clocks, &access).map_err(|race| self.describe_race(target, &race))
    }

    #[cold]
    fn describe_race(&mut self, target: Target, race: &Race) -> Box<Fault> {
        self.blame(1 << target.lane);
        race.fault(&match target.space {
            Space::Shared => {
                format!("shared memory at {}", self.team.memory.describe(target.address as u32))
            }
            Space::Host(_) => format!("the host's memory at {:#x}", target.address),
            _ => format!("global memory at {}", self.device.memory.describe(target.address)),
        })
    }
}
