//! How fences, atomics and barriers pass on what threads know to have happened.
//!
//! A release takes a snapshot of what its thread knows, for each level up to its scope. An atomic
//! write leaves the snapshots at its address, an atomic read picks up those that its scope and
//! place allow, and an acquire makes them known. So both sides' scopes must cover the other thread.

use std::collections::BTreeMap;

use super::clock::{Clock, Joiner};
use crate::{
    device::atomicity::{Atomicity, Ordering, Scope},
    lanes::{Mask, lanes},
};

/// A set of threads that can synchronize with each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Warp,
    Team,
    Device,
}

fn levels(scope: Scope) -> &'static [Level] {
    &[Level::Warp, Level::Team, Level::Device][..(scope as usize).min(3)]
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcquireRelease)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcquireRelease)
}

/// What a thread knew at a release, and its warp's time then, or 0 if there has been none.
#[derive(Clone, Default)]
struct Snapshot {
    known: Clock,
    time: u32,
}

#[derive(Clone, Default)]
struct Thread {
    known: Clock,
    released: [Snapshot; 3],
    /// What an acquire at each level would make known.
    observed: [Clock; 3],
    /// What AMDGPU's barriers have passed on. Shared memory has no cache to invalidate, so it needs
    /// no acquire after one, and OpenMPOpt deletes that fence.
    known_for_shared: Clock,
}

pub struct WarpClocks {
    pub launch_id: u64,
    /// Its number among all warps, and that of its team's first warp.
    pub serial: u32,
    pub team: u32,
    /// Goes up with each release.
    pub time: u32,
    /// If it runs machine code. Its first thread then stands for all.
    pub wave: Option<WaveRules>,
    threads: Vec<Thread>,
}

#[derive(Clone, Copy)]
pub struct WaveRules {
    /// Whether an atomic store to global memory can be told from a plain one.
    pub marks_atomic_stores: bool,
    /// Whether its current access looks like one of a flag.
    pub is_like_flag: bool,
}

/// What has been released at one address, for each warp, each team and the device.
#[derive(Default)]
pub struct ReleaseSequence(BTreeMap<(Level, u32), Clock>);

impl WarpClocks {
    pub fn new(launch_id: u64, serial: u32, team: u32, width: usize) -> Self {
        let threads = vec![Thread::default(); width];
        Self { launch_id, serial, team, time: 1, wave: None, threads }
    }

    /// The thread whose clock a lane goes by.
    pub fn thread_of(&self, lane: usize) -> usize {
        if self.wave.is_some() { 0 } else { lane }
    }

    pub fn known(&self, lane: usize) -> &Clock {
        &self.threads[lane].known
    }

    /// What a lane knows besides, as far as shared memory goes.
    pub fn known_for_shared(&self, lane: usize) -> &Clock {
        &self.threads[lane].known_for_shared
    }

    fn key(&self, level: Level) -> (Level, u32) {
        (level, [self.serial, self.team, 0][level as usize])
    }

    pub fn fence(&mut self, mask: Mask, Atomicity { ordering, scope }: Atomicity) {
        if acquires(ordering) {
            for &level in levels(scope) {
                let mut joiner = Joiner::default();
                for lane in lanes(mask) {
                    let Thread { known, observed, .. } = &mut self.threads[lane];
                    joiner.join(known, &std::mem::take(&mut observed[level as usize]));
                }
            }
        }
        if releases(ordering) {
            for lane in lanes(mask) {
                let Thread { known, released, .. } = &mut self.threads[lane];
                released[..levels(scope).len()]
                    .fill(Snapshot { known: known.clone(), time: self.time });
            }
            self.time += 1;
        }
    }

    /// The reading half of an atomic operation.
    pub fn read(
        &mut self,
        lane: usize,
        sequence: &ReleaseSequence,
        Atomicity { ordering, scope }: Atomicity,
    ) {
        for &level in levels(scope) {
            if let Some(left) = sequence.0.get(&self.key(level)) {
                let Thread { known, observed, .. } = &mut self.threads[lane];
                if acquires(ordering) { known } else { &mut observed[level as usize] }.join(left);
            }
        }
    }

    /// The writing half. A release covers this write alone, unlike a fence.
    pub fn write(
        &mut self,
        lane: usize,
        sequence: &mut ReleaseSequence,
        Atomicity { ordering, scope }: Atomicity,
    ) {
        let thread = &self.threads[lane];
        let now = Snapshot { known: thread.known.clone(), time: self.time };
        for &level in levels(scope) {
            let snapshot = if releases(ordering) { &now } else { &thread.released[level as usize] };
            if snapshot.time != 0 {
                let left = sequence.0.entry(self.key(level)).or_default();
                left.join(&snapshot.known);
                left.advance(self.serial, 1 << lane, snapshot.time);
            }
        }
        self.time += u32::from(releases(ordering));
    }

    /// AMDGPU's `wave.barrier` holds the whole wave, so it also stands between the earlier and the
    /// later accesses of the inactive lanes. The active lanes' fences serve for those too.
    pub fn include_inactive(&mut self, active: Mask, inactive: Mask) {
        let (mut released, mut parked) = <(Clock, Clock)>::default();
        self.contribute(active, Level::Warp, &mut released);
        lanes(inactive).for_each(|lane| parked.join(self.known(lane)));
        parked.advance(self.serial, inactive, self.time);
        self.time += 1;
        let mut joiner = Joiner::default();
        lanes(inactive).for_each(|lane| joiner.join(&mut self.threads[lane].known, &released));
        for lane in lanes(active) {
            joiner.join(&mut self.threads[lane].observed[Level::Warp as usize], &parked);
        }
    }

    /// Adds what some lanes have released at a level to a clock.
    fn contribute(&self, mask: Mask, level: Level, all: &mut Clock) {
        let snapshot = |lane: usize| &self.threads[lane].released[level as usize];
        let mut rest = mask;
        while let Some(first) = lanes(rest).next().map(snapshot) {
            let is_alike = |&lane: &usize| {
                snapshot(lane).time == first.time && snapshot(lane).known.is(&first.known)
            };
            let alike = lanes(rest).filter(is_alike).fold(0, |alike, lane| alike | 1 << lane);
            all.join(&first.known);
            all.advance(self.serial, alike, first.time);
            rest &= !alike;
        }
    }
}

/// Lanes pass a barrier together. NVPTX's orders their memory accesses; AMDGPU's only passes on what
/// fences before it released to fences after it.
pub fn barrier(members: &mut [(&mut WarpClocks, Mask)], level: Level, orders_memory: bool) {
    let mut all = Clock::default();
    for (warp, mask) in members.iter_mut() {
        if orders_memory {
            let mut last = Clock::default();
            for known in lanes(*mask).map(|lane| warp.known(lane)) {
                if !known.is(&last) {
                    all.join(known);
                    last = known.clone();
                }
            }
            all.advance(warp.serial, *mask, warp.time);
            warp.time += 1;
        } else {
            warp.contribute(*mask, level, &mut all);
        }
    }
    let [mut joiner, mut shared_joiner] = <[Joiner; 2]>::default();
    for (warp, mask) in members.iter_mut() {
        for lane in lanes(*mask) {
            let Thread { known, observed, known_for_shared, .. } = &mut warp.threads[lane];
            if orders_memory {
                *known = all.clone();
            } else {
                joiner.join(&mut observed[level as usize], &all);
                if level == Level::Team {
                    shared_joiner.join(known_for_shared, &all);
                }
            }
        }
    }
    // A fence of a wavefront's scope is enough for the lanes of one wave.
    if !orders_memory && level == Level::Team {
        for member in members.chunks_mut(1) {
            barrier(member, Level::Warp, false);
        }
    }
}
