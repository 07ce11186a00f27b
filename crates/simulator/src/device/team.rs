//! A team of warps, and its barriers.

use super::{
    executor::{Executor, WarpState},
    heap_use::WarpHeap,
    launch::Launch,
    livelock::{Period, Watch},
    memory::PrivateMemory,
    races::{self, Level, Shadow},
    state::{DeviceState, TeamContext, WarpContext},
    status::{Arrival, Place, Status, Wait},
};
use crate::{
    fault::{Fault, FaultKind, Outcome, Site},
    lanes::{Mask, lanes, low_bits},
};

/// The most that any family has.
const MAX_BARRIERS: usize = 16;

pub struct Team {
    pub launch_id: u64,
    pub context: TeamContext,
    pub warps: Vec<Warp>,
}

pub struct Warp {
    pub context: WarpContext,
    pub state: Box<dyn WarpState>,
    pub status: Status,
}

impl Warp {
    /// Whether it has gone round in circles, or waited, for the whole period.
    pub fn is_stuck(&self, period: Period, lockstep: bool) -> bool {
        match self.context.watch.stuck_lanes(period) {
            Some(stuck) if self.status != Status::Exited => {
                let mut ready = self.state.places().filter(|place| place.wait == Wait::Ready);
                stuck != 0 && (lockstep || ready.all(|place| place.lanes & !stuck == 0))
            }
            _ => self.status != Status::Ready,
        }
    }
}

impl Team {
    /// Starts the next team of a launch, with `spare` stacks while there are any.
    pub fn start(
        launch: &Launch,
        executor: &dyn Executor,
        device: &mut DeviceState,
        spare: &mut Vec<PrivateMemory>,
    ) -> Self {
        let (team, width) = (launch.started_teams, device.warp_size);
        let start_warp = |(index, first_thread): (usize, u32)| {
            let mut private = spare.pop().unwrap_or_default();
            private.reset(width);
            let clocks = device.races.as_mut().map(|it| it.start_warp(launch.id, team, index));
            let (watch, heap) = (Watch::default(), WarpHeap::default());
            let context = WarpContext {
                index,
                private,
                host_polls: (0, 0),
                watch,
                heap,
                clocks,
                has_copied_unset: false,
            };
            let lanes = low_bits((launch.threads() - first_thread).min(width as u32));
            Warp { context, state: executor.start_warp(launch, lanes), status: Status::Ready }
        };
        let warps = (0..launch.threads()).step_by(width).enumerate().map(start_warp).collect();
        let (memory, shadow) = (launch.shared.clone(), Shadow::default());
        Self { launch_id: launch.id, context: TeamContext { index: team, memory, shadow }, warps }
    }

    pub fn has_ended(&self) -> bool {
        self.warps.iter().all(|warp| warp.status == Status::Exited)
    }

    /// Opens a barrier that enough warps have come to, and returns those warps as a mask.
    /// Hardware counts whole warps, and leaves out those that have exited.
    pub fn open_barrier(&mut self, launch: &Launch, device: &DeviceState) -> Outcome<Mask> {
        let mut arrived = [0 as Mask; MAX_BARRIERS];
        let live = self.warps.iter().filter(|warp| warp.status != Status::Exited).count() as u32;
        for (index, warp) in self.warps.iter().enumerate() {
            let Status::AtBarrier(Arrival { name, threads, .. }) = warp.status else { continue };
            let warps = &mut arrived[name as usize];
            *warps |= 1 << index;
            if warps.count_ones() >= threads.map_or(live, |count| count / device.warp_size as u32) {
                self.check_alignment(launch, *warps, threads.unwrap_or(launch.threads()))?;
                self.release(*warps, device.capabilities.barriers_order_memory);
                return Ok(*warps);
            }
        }
        Ok(0)
    }

    fn check_alignment(&self, launch: &Launch, warps: Mask, threads: u32) -> Outcome {
        let places = || lanes(warps).flat_map(|index| self.warps[index].state.places());
        let is_aligned = |place: &Place| matches!(place.wait, Wait::Barrier(its) if its.aligned);
        let Some(aligned) = places().find(is_aligned) else { return Ok(()) };
        let is_there =
            |place: &Place| matches!(place.wait, Wait::Barrier(_)) && place.is_same_as(&aligned);
        let count: u32 = places().filter(is_there).map(|place| place.lanes.count_ones()).sum();
        if count >= threads.min(launch.threads()) {
            return Ok(());
        }
        let all = self.warps.iter().flat_map(|warp| warp.state.places());
        let exited = launch.threads() - all.map(|place| place.lanes.count_ones()).sum::<u32>();
        let detail = format!("{count} of {threads} threads reached it, and {exited} have exited");
        let mut fault = Fault::new(FaultKind::AlignedBarrier, detail);
        fault.sites = self.sites(launch);
        Err(fault)
    }

    fn release(&mut self, warps: Mask, orders_memory: bool) {
        let mut checked = Vec::new();
        for warp in self.warps.iter_mut().filter(|warp| warps >> warp.context.index & 1 != 0) {
            let lanes = warp.state.leave_barrier();
            warp.status = Status::Ready;
            checked.extend(warp.context.clocks.as_mut().map(|clocks| (clocks, lanes)));
        }
        if !checked.is_empty() {
            races::barrier(&mut checked, Level::Team, orders_memory);
        }
    }

    /// Where the team's threads are: each place once, with the first warp that is there.
    pub fn sites(&self, launch: &Launch) -> Vec<Site> {
        let mut found: Vec<(Place, Site, usize)> = Vec::new();
        for (index, warp) in self.warps.iter().enumerate() {
            for (rank, place) in warp.state.places().enumerate() {
                let is_alike = |its: &Place| its.wait == place.wait && its.is_same_as(&place);
                match found.iter_mut().find(|(its, ..)| is_alike(its)) {
                    Some((.., others)) => *others += 1,
                    None => {
                        let activity = activity(place.wait, rank == 0);
                        let site = launch.site(self.context.index, index, place, &activity);
                        found.push((place, site, 0));
                    }
                }
            }
        }
        let with_count = |(_, mut site, others): (Place, Site, usize)| {
            if others > 0 {
                site.activity += &format!(", like {others} more of the team's warps");
            }
            site
        };
        found.into_iter().map(with_count).collect()
    }
}

fn activity(wait: Wait, is_first: bool) -> String {
    match wait {
        Wait::Ready if is_first => "running".to_owned(),
        Wait::Ready => "behind other lanes of the warp".to_owned(),
        Wait::Lanes => "waiting for other lanes of the warp".to_owned(),
        Wait::Barrier(Arrival { name, threads: Some(threads), .. }) => {
            format!("waiting at barrier {name} for {threads} threads")
        }
        Wait::Barrier(Arrival { name, .. }) => format!("waiting at barrier {name}"),
    }
}
