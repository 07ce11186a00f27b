//! The host's copies and fills: what they do to the program's data, and what they add up to.

use std::collections::BTreeMap;

use statistics::{Direction, Traffic, Transfer};

use crate::{
    device::{
        Device,
        maps::{Mapping, Origin, Visit},
        memory::{Action, Arena, GlobalMemory, Owner, Tenant, is_in_arena},
    },
    fault::Outcome,
    protocol::Copying,
};

/// The copies of a run with a profile.
#[derive(Default)]
pub struct Ledger {
    /// By direction, variable and place.
    transfers: BTreeMap<(Direction, Option<String>, Option<String>), Transfer>,
    /// What was last copied between a device and a range of the host's memory.
    contents: BTreeMap<(Tenant, u64, u64), Content>,
}

struct Content {
    checksum: u32,
    address: u64,
    name: Option<String>,
}

/// A copy's direction, its address on the device, and that of its other end.
type Ends = (Direction, u64, u64);

fn ends(copy: &Copying, memory: &mut GlobalMemory) -> Outcome<Option<Ends>> {
    let mut is_on_device = |address| -> Outcome<bool> {
        Ok(is_in_arena(address)
            && memory.find(address, copy.bytes, Action::HostCopy)? != Owner::Pinned)
    };
    Ok(match (is_on_device(copy.from)?, is_on_device(copy.to)?) {
        (false, false) => None,
        (false, true) => Some((Direction::ToDevice, copy.to, copy.from)),
        (true, false) => Some((Direction::FromDevice, copy.from, copy.to)),
        (true, true) => Some((Direction::OnDevice, copy.to, copy.from)),
    })
}

/// AMD's plug-in passes the smallest copies through a pinned buffer. In a construct, such a copy is
/// of the original, unless it attaches a pointer.
fn unstaged(ends: Ends, copy: &Copying, mapping: &Mapping, arena: &Arena) -> Ends {
    let (direction, address, other) = ends;
    let is_staged = copy.construct.is_some()
        && is_in_arena(other)
        && !(direction == Direction::ToDevice
            && copy.bytes == 8
            && is_in_arena(arena.read(other, 8)));
    (direction, address, mapping.host_address(address).filter(|_| is_staged).unwrap_or(other))
}

/// Checks a copy that is about to be made. Returns whether the ledger has to see what arrives.
pub fn prepare(copy: &Copying, device: &mut Device, ledger: Option<&mut Ledger>) -> Outcome<bool> {
    let (maps, memory) = device.maps();
    let Some(ends @ (direction, address, _)) = ends(copy, memory)? else { return Ok(false) };
    let Some(mapping) = maps.at(address) else { return Ok(false) };
    let (range, arena) = (address..address + copy.bytes, &memory.arena);
    let ends @ (.., other) = unstaged(ends, copy, mapping, arena);
    let process = mapping.tenant.process;
    let unset_source = match direction {
        Direction::FromDevice => {
            maps.note_fetch(range.clone(), (process, other));
            None
        }
        Direction::ToDevice => maps.unset_on_host((process, other), copy.bytes),
        Direction::OnDevice => maps.unset_on_device(other..other + copy.bytes),
    };
    let Some(mapping) = maps.at_mut(address) else { return Ok(false) };
    let is_original = mapping.host_address(address) == Some(other);
    if is_original {
        mapping.transfer(range, direction == Direction::ToDevice, arena)?;
        mapping.last_copy = copy.construct.clone();
    } else if direction != Direction::FromDevice {
        mapping.set(range, Visit { arena, launch: None, construct: 0 })?;
    }
    if let Some(advice) = unset_source {
        mapping.receive_unset(address..address + copy.bytes, copy.from, advice, arena)?;
    }
    // What else a construct sends into mapped data is the addresses of other mapped data.
    let is_programs =
        is_original || copy.construct.is_none() || matches!(mapping.origin, Origin::Private);
    let Some(ledger) = ledger.filter(|_| is_programs) else { return Ok(false) };
    if direction == Direction::ToDevice {
        ledger.forget_if_overwritten(copy, other, mapping, arena);
    } else {
        ledger.count(copy, ends, mapping, arena);
    }
    Ok(direction == Direction::ToDevice)
}

pub fn fill(address: u64, bytes: u64, device: &mut Device) -> Outcome {
    let (maps, memory) = device.maps();
    memory.find(address, bytes, Action::HostCopy)?;
    let visit = Visit { arena: &memory.arena, launch: None, construct: 0 };
    maps.at_mut(address).map_or(Ok(()), |mapping| mapping.set(address..address + bytes, visit))
}

fn place(copy: &Copying) -> Option<String> {
    copy.construct.as_ref()?.place.clone()
}

fn checksum(arena: &Arena, address: u64, bytes: u64) -> u32 {
    let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), [0; 16 << 10]);
    for offset in (0..bytes).step_by(buffer.len()) {
        let length = (bytes - offset).min(buffer.len() as u64) as usize;
        arena.read_all(address + offset, &mut buffer[..length]);
        hasher.update(&buffer[..length]);
    }
    hasher.finalize()
}

impl Ledger {
    /// Sending the same again is no waste if it undoes what a kernel wrote.
    fn forget_if_overwritten(
        &mut self,
        copy: &Copying,
        host: u64,
        mapping: &Mapping,
        arena: &Arena,
    ) {
        let key = (mapping.tenant, host, copy.bytes);
        let is_overwritten = |last: &Content| {
            last.address == copy.to && last.checksum != checksum(arena, copy.to, copy.bytes)
        };
        if self.contents.get(&key).is_some_and(is_overwritten) {
            self.contents.remove(&key);
        }
    }

    pub fn note_arrival(&mut self, copy: &Copying, device: &mut Device) {
        let (maps, memory) = device.maps();
        if let Some(mapping) = maps.at(copy.to) {
            let ends =
                unstaged((Direction::ToDevice, copy.to, copy.from), copy, mapping, &memory.arena);
            self.count(copy, ends, mapping, &memory.arena);
        }
    }

    fn count(
        &mut self,
        copy: &Copying,
        (direction, address, host): Ends,
        mapping: &Mapping,
        arena: &Arena,
    ) {
        let name = mapping.name.clone();
        let is_unchanged = direction != Direction::OnDevice && {
            let now = Content {
                checksum: checksum(arena, address, copy.bytes),
                address,
                name: name.clone(),
            };
            // One buffer of the host may fill several allocations of its own making.
            let is_same_copy = |last: &Content| {
                last.address == address || !matches!(mapping.origin, Origin::Explicit)
            };
            let checksum = now.checksum;
            let last = self.contents.insert((mapping.tenant, host, copy.bytes), now);
            last.is_some_and(|last| {
                last.checksum == checksum && last.name == name && is_same_copy(&last)
            })
        };
        let key = (direction, name.clone(), place(copy));
        let transfer = self.transfers.entry(key).or_insert_with(|| Transfer {
            direction,
            variable: name,
            place: place(copy),
            copies: 0,
            bytes: 0,
            unchanged_copies: 0,
            unchanged_bytes: 0,
            small_unchanged_copies: 0,
            small_unchanged_bytes: 0,
        });
        transfer.copies += 1;
        transfer.bytes += copy.bytes;
        if is_unchanged {
            transfer.unchanged_copies += 1;
            transfer.unchanged_bytes += copy.bytes;
        }
        if is_unchanged && copy.bytes < Transfer::MANY_BYTES {
            transfer.small_unchanged_copies += 1;
            transfer.small_unchanged_bytes += copy.bytes;
        }
    }

    pub fn traffic(&self) -> Traffic {
        let all = self.transfers.values();
        let sum =
            |direction| all.clone().filter(|it| it.direction == direction).map(|it| it.bytes).sum();
        Traffic {
            bytes_to_device: sum(Direction::ToDevice),
            bytes_from_device: sum(Direction::FromDevice),
            transfers: all.cloned().collect(),
        }
    }
}
