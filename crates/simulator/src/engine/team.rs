//! A team of warps, and its barriers.

use std::cell::Cell;

use super::{
    Device,
    launch::Launch,
    warp::{Arrival, Frame, Group, Wait, Warp},
};
use crate::{
    fault::{Fault, FaultKind, Site},
    lanes::{Mask, low_bits},
    memory::SharedMemory,
    races::{self, Shadow},
};

pub struct Team {
    /// The ticket of its launch.
    pub launch: u64,
    pub common: Common,
    pub warps: Vec<Warp>,
}

/// What a team's warps share.
pub struct Common {
    pub index: u64,
    pub memory: SharedMemory,
    pub shadow: Shadow,
}

pub fn site(launch: &Launch, team: u64, warp: usize, group: &Group, activity: &str) -> Site {
    Site {
        kernel: launch.statistics.name.clone(),
        team,
        warp,
        lanes: group.mask,
        activity: activity.to_owned(),
        trace: group.trace(&launch.request.module.code),
    }
}

impl Team {
    /// Starts the next team of a launch, with the buffers of `spare` warps while there are any.
    pub fn start(launch: &Launch, device: &mut Device, spare: &mut Vec<Warp>) -> Self {
        let (ticket, index, width) = (launch.ticket, launch.started_teams, device.warp_size);
        let routine = &launch.request.module.code.routines[launch.kernel().routine];
        let start_warp = |first_thread: u32| {
            let Warp { mut registers, mut private, .. } = spare.pop().unwrap_or_default();
            private.reset(width);
            registers.resize(registers.len().max(routine.registers as usize * width), Cell::new(0));
            for (row, &value) in registers.chunks_mut(width).zip(&launch.parameters) {
                row.fill(Cell::new(value));
            }
            let (warp, live) = (
                first_thread as usize / width,
                low_bits((launch.threads() - first_thread).min(width as u32)),
            );
            let frame = Frame { end_row: routine.registers, ..Frame::default() };
            let group = Group { mask: live, position: routine.entry, frame, ..Group::default() };
            let clocks = device.races.as_mut().map(|races| races.start_warp(ticket, index, warp));
            Warp {
                index: warp,
                groups: vec![group],
                live,
                registers,
                private,
                clocks,
                ..Warp::default()
            }
        };
        let warps = (0..launch.threads()).step_by(width).map(start_warp).collect();
        let common = Common { index, memory: launch.shared.clone(), shadow: Shadow::default() };
        Self { launch: ticket, common, warps }
    }

    pub fn has_ended(&self) -> bool {
        self.warps.iter().all(|warp| warp.live == 0)
    }

    /// Opens a barrier that enough warps have come to, and returns those warps as a mask.
    /// Hardware counts whole warps, and leaves out those that have exited.
    pub fn open_barrier(&mut self, launch: &Launch, device: &Device) -> Result<Mask, Box<Fault>> {
        let mut arrived = [0 as Mask; 16];
        let live = self.warps.iter().filter(|warp| warp.live != 0).count() as u32;
        for warp in &self.warps {
            let Some(Arrival { name, threads, .. }) = warp.arrival(device.lockstep) else {
                continue;
            };
            let warps = &mut arrived[name as usize];
            *warps |= 1 << warp.index;
            if warps.count_ones() >= threads.map_or(live, |count| count / device.warp_size as u32) {
                self.check_alignment(launch, *warps, threads.unwrap_or(launch.threads()))?;
                self.release(*warps, device.lockstep);
                return Ok(*warps);
            }
        }
        Ok(0)
    }

    fn check_alignment(
        &self,
        launch: &Launch,
        warps: Mask,
        threads: u32,
    ) -> Result<(), Box<Fault>> {
        let members = self.warps.iter().filter(|warp| warps >> warp.index & 1 != 0);
        let groups = members.flat_map(Warp::at_barrier);
        let is_aligned = |group: &&Group| matches!(group.wait, Wait::Barrier(its) if its.aligned);
        let Some(aligned) = groups.clone().find(is_aligned) else { return Ok(()) };
        let together = groups.filter(|group| group.compare(aligned).is_eq());
        let count: u32 = together.map(|group| group.mask.count_ones()).sum();
        if count >= threads.min(launch.threads()) {
            return Ok(());
        }
        let exited = launch.threads() - self.warps.iter().map(|w| w.live.count_ones()).sum::<u32>();
        let detail = format!("{count} of {threads} threads reached it, and {exited} have exited");
        let mut fault = Fault::new(FaultKind::AlignedBarrier, detail);
        fault.sites = self.sites(launch);
        Err(fault)
    }

    fn release(&mut self, warps: Mask, lockstep: bool) {
        let mut checked = Vec::new();
        for warp in self.warps.iter_mut().filter(|warp| warps >> warp.index & 1 != 0) {
            let lanes = warp.at_barrier().fold(0, |lanes, group| lanes | group.mask);
            warp.wake(|group| matches!(group.wait, Wait::Barrier(_)));
            checked.extend(warp.clocks.as_mut().map(|clocks| (clocks, lanes)));
        }
        if !checked.is_empty() {
            races::meet(&mut checked, races::Level::Team, !lockstep);
        }
    }

    /// Where the team's threads are: each place once, with the first warp that is there.
    pub fn sites(&self, launch: &Launch) -> Vec<Site> {
        let all = self.warps.iter().flat_map(|warp| warp.groups.iter().map(move |g| (warp, g)));
        let mut places: Vec<(&Warp, &Group, usize)> = Vec::new();
        for (warp, group) in all {
            match places
                .iter_mut()
                .find(|(_, its, _)| its.wait == group.wait && its.compare(group).is_eq())
            {
                Some((.., others)) => *others += 1,
                None => places.push((warp, group, 0)),
            }
        }
        let describe = |(warp, group, others): (&Warp, &Group, usize)| {
            let mut activity = match group.wait {
                Wait::Ready if std::ptr::eq(group, &warp.groups[0]) => "running".to_owned(),
                Wait::Ready => "behind other lanes of the warp".to_owned(),
                Wait::Lanes => "waiting for other lanes of the warp".to_owned(),
                Wait::Barrier(Arrival { name, threads: Some(threads), .. }) => {
                    format!("waiting at barrier {name} for {threads} threads")
                }
                Wait::Barrier(Arrival { name, .. }) => format!("waiting at barrier {name}"),
            };
            if others > 0 {
                activity += &format!(", like {others} more of the team's warps");
            }
            site(launch, self.common.index, warp.index, group, &activity)
        };
        places.into_iter().map(describe).collect()
    }
}
