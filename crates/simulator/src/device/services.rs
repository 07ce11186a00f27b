//! The functions that NVIDIA's driver gives device code: `malloc`, `free`, `vprintf` and `assert`;
//! and a runtime's notes about its own heap and its traps.

use super::{
    memory::Owner,
    operands::Instruction,
    printf::{self, Source},
    turn::Turn,
};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    lanes::{Row, lanes},
};

/// A function that NVIDIA's driver supplies, or a runtime's note.
#[derive(Clone, Copy)]
pub enum Service {
    Malloc,
    Free,
    Printf,
    AssertFail,
    Allocated,
    Released,
    Fatal,
}

/// The memory that one lane sees.
struct LaneMemory<'t, 'a>(&'t mut Turn<'a>, Instruction, usize);

impl Source for LaneMemory<'_, '_> {
    fn read(&mut self, address: u64, bytes: u64) -> Outcome<u64> {
        self.0.peek(self.1, self.2, address, bytes)
    }
}

impl Turn<'_> {
    /// Calls a service for one lane after another.
    pub fn serve(
        &mut self,
        by: Instruction,
        service: Service,
        to: &Row,
        arguments: &[&Row],
    ) -> Outcome {
        for lane in lanes(by.mask) {
            let values: Vec<_> = arguments.iter().map(|row| row[lane].get()).collect();
            let result = self.serve_lane(by, lane, service, &values);
            to[lane].set(result.inspect_err(|_| self.blame(1 << lane))?);
        }
        Ok(())
    }

    fn serve_lane(
        &mut self,
        by: Instruction,
        lane: usize,
        service: Service,
        values: &[u64],
    ) -> Outcome<u64> {
        let heap = &mut self.device.memory;
        match service {
            Service::Malloc => Ok(heap.allocate(values[0], 16, Owner::Heap, None).unwrap_or(0)),
            Service::Free if values[0] == 0 => Ok(0),
            Service::Free => heap.free(values[0], &[Owner::Heap]).map(|()| 0),
            Service::Allocated => {
                self.launch.heap_bytes = heap.announce_block(values[0], values[1])?;
                self.warp.heap.allocate(lane, values[1]);
                Ok(0)
            }
            Service::Released => {
                self.warp.heap.release(lane, heap.release_block(values[0])?);
                Ok(0)
            }
            Service::Printf => {
                let (text, count) =
                    printf::format(&mut LaneMemory(self, by, lane), values[0], values[1])?;
                self.launch.output.extend(text);
                Ok(count)
            }
            Service::Fatal => {
                let text = LaneMemory(self, by, lane).text(values[0], usize::MAX)?;
                Err(Fault::new(FaultKind::Trap, String::from_utf8_lossy(&text).trim_end()))
            }
            Service::AssertFail => {
                let mut memory = LaneMemory(self, by, lane);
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
