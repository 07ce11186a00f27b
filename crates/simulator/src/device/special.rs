//! The special registers.

use super::{launch::coordinate, turn::Turn};
use crate::lanes::{self, Mask, Row};

/// What the hardware tells a thread. A number is an axis.
#[derive(Clone, Copy)]
pub enum Special {
    Thread(usize),
    Threads(usize),
    Team(usize),
    Teams(usize),
    Lane,
    Warp,
    ActiveLanes,
    Clock,
    Launch,
    Arguments,
    ImplicitArguments,
    DispatchPacket,
    DynamicSharedBytes,
}

impl Turn<'_> {
    #[inline]
    pub fn read_special(&self, to: &Row, mask: Mask, what: Special) {
        let launch = &*self.launch;
        let first_thread = (self.warp.index * self.device.warp_size) as u64;
        let threads = launch.request.threads;
        let value = match what {
            Special::Lane => return lanes::fill(to, mask, |lane| lane as u64),
            Special::Thread(0) if threads[0] == launch.threads() => {
                return lanes::fill(to, mask, |lane| first_thread + lane as u64);
            }
            Special::Thread(axis) if threads[axis] == 1 => 0,
            Special::Thread(axis) => {
                let thread = |lane| coordinate(first_thread + lane as u64, threads, axis);
                return lanes::fill(to, mask, thread);
            }
            Special::Threads(axis) => threads[axis].into(),
            Special::Team(axis) => coordinate(self.team.index, launch.request.teams, axis),
            Special::Teams(axis) => launch.request.teams[axis].into(),
            Special::Warp => self.warp.index as u64,
            Special::ActiveLanes => mask,
            Special::Launch => launch.id,
            Special::Clock => self.device.clock + self.device.waited,
            Special::Arguments => launch.arguments,
            Special::ImplicitArguments => {
                launch.arguments + launch.request.kernel.argument_bytes.next_multiple_of(8)
            }
            Special::DispatchPacket => launch.packet,
            Special::DynamicSharedBytes => launch.request.dynamic_shared_bytes,
        };
        lanes::fill(to, mask, |_| value);
    }
}
