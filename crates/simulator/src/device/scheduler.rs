//! Runs the teams of all launched kernels, one warp's turn at a time.

mod host_side;
mod stall;

use std::{collections::BTreeMap, io, rc::Rc};

use statistics::KernelStatistics;
use targets::Gpu;

use super::{
    executor::Executor,
    heap_use::HeapShortfall,
    host_view::HostView,
    launch::{Launch, Request},
    livelock::Timer,
    memory::{Owner, PrivateMemory},
    profile::KernelProfile,
    schedule::{Schedule, WarpId},
    state::DeviceState,
    status::{Arrival, Status},
    team::{Team, Warp},
    turn::Turn,
};
use crate::{
    fault::{Fault, FaultKind, Outcome},
    lanes::lanes,
    options::Options,
};

/// Why [`Device::run`] returned.
pub enum Progress {
    /// There is more to run.
    Paused,
    Ended(Box<Ending>),
    /// A warp waits for the host to change memory.
    AwaitsHost,
    /// This is a fault, unless the host does something.
    Stalled(Box<Fault>),
}

/// What is left of a launch.
pub struct Ending {
    pub launch_id: u64,
    pub statistics: KernelStatistics,
    pub output: Vec<u8>,
}

impl From<Launch> for Ending {
    fn from(Launch { id, statistics, output, .. }: Launch) -> Self {
        Self { launch_id: id, statistics, output }
    }
}

pub struct Device {
    state: DeviceState,
    gpu: Gpu,
    budget: u64,
    launches: BTreeMap<u64, (Launch, Rc<dyn Executor>)>,
    last_launch_id: u64,
    teams: Vec<Option<Team>>,
    spare_stacks: Vec<PrivateMemory>,
    schedule: Schedule,
    timer: Timer,
    /// The first of each kernel.
    heap_shortfalls: BTreeMap<String, HeapShortfall>,
    /// If they are asked for: one for each kernel that has been launched.
    profiles: Option<Vec<KernelProfile>>,
    /// The time of the next exchange with unified memory.
    next_exchange: u64,
}

/// The instructions between two looks at what the host wants.
const SLICE: u64 = 1 << 12;
/// The same for what it has done to unified memory.
const EXCHANGE_INTERVAL: u64 = 1 << 17;

impl Device {
    pub fn new(options: &Options) -> io::Result<Self> {
        Ok(Self {
            state: DeviceState::new(options)?,
            gpu: options.arch.typical_gpu(),
            budget: options.budget,
            launches: BTreeMap::new(),
            last_launch_id: 0,
            teams: Vec::new(),
            spare_stacks: Vec::new(),
            schedule: Schedule::new(options.seed),
            timer: Timer::default(),
            heap_shortfalls: BTreeMap::new(),
            profiles: options.profile.then(Vec::new),
            next_exchange: 0,
        })
    }

    /// Returns the id that its [`Ending`] will have.
    pub fn launch(&mut self, request: Request, executor: Rc<dyn Executor>) -> Outcome<u64> {
        self.last_launch_id += 1;
        let (id, residency) = (self.last_launch_id, self.schedule.plan_launch());
        self.state.memory.enter(request.tenant);
        self.state.changes += u64::from(self.state.unified.exchange()?);
        let mut launch = Launch::new(id, request, residency, &mut self.state.memory)?;
        if let Some(profiles) = &mut self.profiles {
            let kernel = &launch.request.kernel;
            launch.profile = profiles
                .iter()
                .rposition(|it| Rc::ptr_eq(&it.kernel, kernel))
                .unwrap_or_else(|| {
                    profiles.push(KernelProfile::new(kernel.clone()));
                    profiles.len() - 1
                });
            profiles[launch.profile].launch(launch.teams(), launch.threads());
        }
        if let Some(races) = &mut self.state.races {
            races.start_launch(id, launch.request.kernel.clone());
        }
        self.launches.insert(id, (launch, executor));
        self.start_teams();
        Ok(id)
    }

    fn start_teams(&mut self) {
        for (launch, executor) in self.launches.values_mut() {
            while launch.running_teams < launch.residency && launch.started_teams < launch.teams() {
                let team =
                    Team::start(launch, &**executor, &mut self.state, &mut self.spare_stacks);
                let slot = self.teams.iter().position(Option::is_none).unwrap_or_else(|| {
                    self.teams.push(None);
                    self.teams.len() - 1
                });
                (0..team.warps.len()).for_each(|warp| self.schedule.add((slot, warp)));
                launch.statistics.warps += team.warps.len() as u64;
                self.teams[slot] = Some(team);
                launch.started_teams += 1;
                launch.running_teams += 1;
                self.state.changes += 1;
            }
        }
    }

    pub fn run(&mut self) -> Outcome<Progress> {
        if self.state.clock >= self.next_exchange {
            self.next_exchange = self.state.clock + EXCHANGE_INTERVAL;
            self.state.changes += u64::from(self.state.unified.exchange()?);
        }
        let end = self.state.clock + SLICE;
        while self.state.clock < end {
            let Some((warp, instructions)) = self.schedule.next() else {
                return Err(self.fault(FaultKind::Deadlock, "every thread waits for another"));
            };
            self.timer.update(&mut self.state.watch, self.state.changes, self.state.clock);
            let changes = self.state.changes;
            if let Some(ending) = self.turn(warp, instructions)? {
                return Ok(Progress::Ended(ending.into()));
            } else if self.state.host.is_awaited() {
                return Ok(Progress::AwaitsHost);
            } else if changes == self.state.changes
                && self.is_stuck(warp)
                && !self.admit_more_teams()
            {
                let detail = "the threads repeat the same steps, and none of them changes memory";
                return Ok(Progress::Stalled(self.fault(FaultKind::Livelock, detail)));
            }
        }
        if self.launches.values().any(|(it, _)| it.statistics.warp_instructions > self.budget) {
            let detail = format!(
                "a launch has not ended after {} warp instructions; if it should, raise --budget",
                self.budget
            );
            return Err(self.fault(FaultKind::Budget, &detail));
        }
        Ok(Progress::Paused)
    }

    fn turn(&mut self, (slot, index): WarpId, instructions: u64) -> Outcome<Option<Ending>> {
        let device = &mut self.state;
        let team = self.teams[slot].as_mut().expect("a ready warp has a team");
        let (launch, _) = self.launches.get_mut(&team.launch_id).expect("a team has a launch");
        let Warp { context: warp, state, status } = &mut team.warps[index];
        device.watch.inspect(|&period| warp.watch.join(period));
        let end = launch.statistics.warp_instructions + instructions;
        device.memory.enter(launch.request.tenant);
        let profile = self.profiles.as_mut().map(|all| &mut all[launch.profile]);
        let turn =
            Turn { device, launch, team: &mut team.context, warp, profile, end, culprits: None };
        *status = state.run(turn)?;

        match team.warps[index].status {
            Status::Ready => {
                self.schedule.add((slot, index));
                return Ok(None);
            }
            // Only a barrier with a count can open while another warp of the team still runs.
            Status::AtBarrier(Arrival { threads: Some(_), .. }) => {}
            _ if team.warps.iter().rev().any(|it| it.status == Status::Ready) => return Ok(None),
            _ => {}
        }
        while let woken @ 1.. = team.open_barrier(launch, device)? {
            lanes(woken).for_each(|warp| self.schedule.add((slot, warp)));
        }
        match self.teams[slot].take_if(|team| team.has_ended()) {
            Some(team) => self.end_team(team),
            None => Ok(None),
        }
    }

    fn end_team(&mut self, Team { launch_id: id, warps, .. }: Team) -> Outcome<Option<Ending>> {
        self.launches.entry(id).and_modify(|(launch, _)| {
            launch.running_teams -= 1;
            let borrowed: u64 = warps.iter().map(|it| it.context.heap.borrowed()).sum();
            launch.borrowed_bytes += borrowed;
            launch.borrowing_teams += u64::from(borrowed > 0);
        });
        self.spare_stacks.extend(warps.into_iter().map(|warp| warp.context.private));
        self.start_teams();
        let mut ended = self.launches.extract_if(id..=id, |_, (it, _)| it.running_teams == 0);
        let Some((_, (launch, _))) = ended.next() else { return Ok(None) };
        self.state.memory.free(launch.arguments, &[Owner::Constant])?;
        self.state.races.iter_mut().for_each(|races| races.end_launch(id));
        self.state.host = HostView::default();
        self.state.unified.flush();
        if let Some(found) = launch.heap_shortfall(self.gpu) {
            self.heap_shortfalls.entry(found.kernel.clone()).or_insert(found);
        }
        Ok(Some(launch.into()))
    }
}
