//! The functions that NVIDIA's driver gives device code: `malloc`, `free`, `vprintf` and `assert`;
//! and a runtime's notes about its own heap.

use super::{
    printf::{self, Source},
    turn::{Outcome, Turn},
};
use crate::{
    code::{Service, Slot},
    fault::{Fault, FaultKind},
    lanes::lanes,
    memory::Owner,
};

/// The memory that one lane sees.
struct LaneMemory<'t, 'a>(&'t mut Turn<'a>, usize);

impl Source for LaneMemory<'_, '_> {
    fn read(&mut self, address: u64, bytes: u64) -> Outcome<u64> {
        self.0.peek(self.1, address, bytes)
    }
}

impl Turn<'_> {
    pub fn serve(&mut self, to: Slot, service: Service, arguments: &[Slot]) -> Outcome {
        for lane in lanes(self.group.mask) {
            let values: Vec<_> = arguments.iter().map(|&slot| self.row(slot)[lane].get()).collect();
            let result = self.serve_lane(lane, service, &values);
            let result = result.inspect_err(|_| self.culprits = Some(1 << lane))?;
            self.row(to)[lane].set(result);
        }
        Ok(())
    }

    fn serve_lane(&mut self, lane: usize, service: Service, values: &[u64]) -> Outcome<u64> {
        let heap = &mut self.device.memory;
        match service {
            Service::Malloc => Ok(heap.allocate(values[0], 16, Owner::Heap, None).unwrap_or(0)),
            Service::Free if values[0] == 0 => Ok(0),
            Service::Free => heap.free(values[0], &[Owner::Heap]).map(|()| 0),
            Service::Allocated => heap.announce_block(values[0], values[1]).map(|()| 0),
            Service::Released => heap.release_block(values[0]).map(|()| 0),
            Service::Printf => {
                let (text, count) =
                    printf::format(&mut LaneMemory(self, lane), values[0], values[1])?;
                self.launch.output.extend(text);
                Ok(count)
            }
            Service::AssertFail => {
                let mut memory = LaneMemory(self, lane);
                let mut text = |index: usize| -> Outcome<_> {
                    Ok(String::from_utf8_lossy(&memory.text(values[index], usize::MAX)?)
                        .into_owned())
                };
                let (condition, file, function) = (text(0)?, text(1)?, text(3)?);
                let detail =
                    format!("{file}:{}: {function}: assertion `{condition}` failed", values[2]);
                Err(Fault::new(FaultKind::Trap, detail))
            }
        }
    }
}
