//! The SIMT interpreter: runs the teams of all launched kernels, one warp's turn at a time.

mod access;
mod bulk;
mod control;
mod exchange;
mod host;
mod launch;
mod livelock;
mod printf;
mod schedule;
mod services;
mod team;
mod turn;
mod warp;

use std::{cell::Cell, collections::BTreeMap, io, mem};

use targets::Family;

pub use self::launch::Request;
use self::{
    host::HostView,
    launch::Launch,
    livelock::{Period, Timer},
    schedule::{Schedule, WarpId},
    team::Team,
    turn::{Outcome, Turn},
    warp::Warp,
};
use crate::{
    Options,
    fault::{Fault, FaultKind},
    gpu::Gpu,
    lanes::lanes,
    memory::{GlobalMemory, Owner},
    races::RaceChecker,
    statistics::KernelStatistics,
};

/// What all warps share.
pub struct Device {
    pub memory: GlobalMemory,
    pub host: HostView,
    warp_size: usize,
    /// Whether a warp's lanes cannot run while others of it wait or spin.
    lockstep: bool,
    clock: u64,
    /// Goes up whenever something happens that could end a spin.
    changes: u64,
    watch: Option<Period>,
    races: Option<RaceChecker>,
}

/// Why [`Engine::run`] returned.
pub enum Progress {
    /// There is more to run.
    Paused,
    Ended(Ending),
    /// A warp waits for the host to change memory.
    AwaitsHost,
    /// This is a fault, unless the host does something.
    Stalled(Box<Fault>),
}

/// What is left of a launch.
pub struct Ending {
    pub ticket: u64,
    pub statistics: KernelStatistics,
    pub output: Vec<u8>,
}

pub struct Engine {
    pub device: Device,
    gpu: Gpu,
    budget: u64,
    launches: BTreeMap<u64, Launch>,
    tickets: u64,
    teams: Vec<Option<Team>>,
    spare_warps: Vec<Warp>,
    schedule: Schedule,
    timer: Timer,
}

/// The instructions between two looks at what the host wants.
const SLICE: u64 = 1 << 12;

impl Engine {
    pub fn new(options: &Options) -> io::Result<Self> {
        let warp_size = options.arch.wave_size as usize;
        Ok(Self {
            device: Device {
                memory: GlobalMemory::new()?,
                host: HostView::default(),
                warp_size,
                lockstep: options.arch.family == Family::Amdgpu,
                clock: 0,
                changes: 0,
                watch: None,
                races: options.check_races.then(|| RaceChecker::new(warp_size)),
            },
            gpu: Gpu::like(options.arch),
            budget: options.budget,
            launches: BTreeMap::new(),
            tickets: 0,
            teams: Vec::new(),
            spare_warps: Vec::new(),
            schedule: Schedule::new(options.seed),
            timer: Timer::default(),
        })
    }

    pub fn is_idle(&self) -> bool {
        self.launches.is_empty()
    }

    /// Returns the ticket that its [`Ending`] will have.
    pub fn launch(&mut self, request: Request) -> Outcome<u64> {
        self.tickets += 1;
        let launch = Launch::new(
            self.tickets,
            request,
            self.schedule.plan_launch(),
            &mut self.device.memory,
        )?;
        if let Some(races) = &mut self.device.races {
            races.start_launch(
                self.tickets,
                launch.request.module.clone(),
                &launch.statistics.name,
            );
        }
        self.launches.insert(self.tickets, launch);
        self.start_teams();
        Ok(self.tickets)
    }

    /// Gives up the launches that are under way.
    pub fn abandon(&mut self) -> impl Iterator<Item = Ending> {
        let ending =
            |(ticket, Launch { statistics, output, .. })| Ending { ticket, statistics, output };
        mem::take(&mut self.launches).into_iter().map(ending)
    }

    /// Tells the engine that the host has done something which could end a spin.
    pub fn disturb(&mut self) {
        self.device.changes += 1;
    }

    fn start_teams(&mut self) {
        for launch in self.launches.values_mut() {
            while launch.running_teams < launch.residency && launch.started_teams < launch.teams() {
                let team = Team::start(launch, &mut self.device, &mut self.spare_warps);
                let slot = self.teams.iter().position(Option::is_none).unwrap_or_else(|| {
                    self.teams.push(None);
                    self.teams.len() - 1
                });
                (0..team.warps.len()).for_each(|warp| self.schedule.add((slot, warp)));
                self.teams[slot] = Some(team);
                launch.started_teams += 1;
                launch.running_teams += 1;
                self.device.changes += 1;
            }
        }
    }

    pub fn run(&mut self) -> Outcome<Progress> {
        let end = self.device.clock + SLICE;
        while self.device.clock < end {
            let Some((warp, instructions)) = self.schedule.next() else {
                return Err(self.fault(FaultKind::Deadlock, "every thread waits for another"));
            };
            self.timer.update(&mut self.device.watch, self.device.changes, self.device.clock);
            let changes = self.device.changes;
            if let Some(ending) = self.turn(warp, instructions)? {
                return Ok(Progress::Ended(ending));
            } else if self.device.host.is_awaited() {
                return Ok(Progress::AwaitsHost);
            } else if changes == self.device.changes
                && self.is_stuck(warp)
                && !self.admit_more_teams()
            {
                let detail = "the threads repeat the same steps, and none of them changes memory";
                return Ok(Progress::Stalled(self.fault(FaultKind::Livelock, detail)));
            }
        }
        if self.launches.values().any(|launch| launch.statistics.warp_instructions > self.budget) {
            let detail = format!(
                "a launch has not ended after {} warp instructions; if it should, raise --budget",
                self.budget
            );
            return Err(self.fault(FaultKind::Budget, &detail));
        }
        Ok(Progress::Paused)
    }

    fn turn(&mut self, (slot, index): WarpId, instructions: u64) -> Outcome<Option<Ending>> {
        let device = &mut self.device;
        let team = self.teams[slot].as_mut().expect("a ready warp has a team");
        let launch = self.launches.get_mut(&team.launch).expect("a team has a launch");
        let (warp, module) = (&mut team.warps[index], launch.request.module.clone());
        device.watch.inspect(|&period| warp.join_watch(period));

        let mut registers = mem::take(&mut warp.registers);
        let needed = warp.needed_rows as usize * device.warp_size;
        if needed > registers.len() {
            registers.resize(needed + needed / 2, Cell::new(0));
        }
        let group = warp.take_next(device.lockstep).expect("a ready warp has a ready group");
        let (code, common) = (&module.code, &mut team.common);
        Turn {
            device,
            launch,
            code,
            team: common,
            warp,
            registers: &registers,
            group,
            culprits: None,
        }
        .run(instructions)?;
        warp.registers = registers;

        if warp.can_run(device.lockstep) {
            self.schedule.add((slot, index));
            return Ok(None);
        }
        // Only a barrier with a count can open while another warp of the team still runs.
        let has_count = warp.arrival(device.lockstep).is_some_and(|its| its.threads.is_some());
        if !has_count && team.warps.iter().rev().any(|other| other.can_run(device.lockstep)) {
            return Ok(None);
        }
        while let woken @ 1.. = team.open_barrier(launch, device)? {
            lanes(woken).for_each(|warp| self.schedule.add((slot, warp)));
        }
        match self.teams[slot].take_if(|team| team.has_ended()) {
            Some(team) => self.end_team(team),
            None => Ok(None),
        }
    }

    fn end_team(&mut self, Team { launch: ticket, warps, .. }: Team) -> Outcome<Option<Ending>> {
        self.spare_warps.extend(warps);
        self.launches.entry(ticket).and_modify(|launch| launch.running_teams -= 1);
        self.start_teams();
        let mut ended =
            self.launches.extract_if(ticket..=ticket, |_, launch| launch.running_teams == 0);
        let Some((_, Launch { arguments, statistics, output, .. })) = ended.next() else {
            return Ok(None);
        };
        self.device.memory.free(arguments, &[Owner::Constant])?;
        self.device.races.iter_mut().for_each(|races| races.end_launch(ticket));
        self.device.host = HostView::default();
        Ok(Some(Ending { ticket, statistics, output }))
    }

    /// Whether the warp that ran last is stuck, and all the others too.
    fn is_stuck(&self, (slot, index): WarpId) -> bool {
        let Some(period) = self.device.watch else { return false };
        let last = self.teams[slot].iter().map(|team| &team.warps[index]);
        let all = self.teams.iter().flatten().flat_map(|team| &team.warps);
        last.chain(all).all(|warp| warp.is_stuck(period, self.device.lockstep))
    }

    /// The teams may be waiting for some that a real GPU would be running by now.
    fn admit_more_teams(&mut self) -> bool {
        for launch in self.launches.values_mut() {
            launch.residency =
                (launch.residency * 4).min(self.gpu.resident_teams(launch.threads()));
        }
        let changes = self.device.changes;
        self.start_teams();
        self.device.changes != changes
    }

    /// A fault of the whole device, shown by its oldest team and any that are elsewhere.
    fn fault(&self, kind: FaultKind, detail: &str) -> Box<Fault> {
        let mut teams: Vec<_> = self.teams.iter().flatten().collect();
        teams.sort_by_key(|team| (team.launch, team.common.index));
        let mut fault = Fault::new(kind, detail);
        for site in teams.iter().flat_map(|team| team.sites(&self.launches[&team.launch])) {
            if fault.sites.iter().all(|known| known.team == site.team || known.trace != site.trace)
            {
                fault.sites.push(site);
            }
        }
        fault
    }
}
