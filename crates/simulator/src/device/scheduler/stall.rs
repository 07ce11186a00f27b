//! What the scheduler does when no warp gets anywhere.

use super::Device;
use crate::{
    device::schedule::WarpId,
    fault::{Fault, FaultKind},
};

impl Device {
    /// Whether the warp that ran last is stuck, and all the others too.
    pub(super) fn is_stuck(&self, (slot, index): WarpId) -> bool {
        let Some(period) = self.state.watch else { return false };
        let last = self.teams[slot].iter().map(|team| &team.warps[index]);
        let all = self.teams.iter().flatten().flat_map(|team| &team.warps);
        last.chain(all).all(|warp| warp.is_stuck(period, self.state.lockstep))
    }

    /// The teams may be waiting for some that a real GPU would be running by now.
    pub(super) fn admit_more_teams(&mut self) -> bool {
        for (launch, _) in self.launches.values_mut() {
            launch.residency = (launch.residency * 4).min(launch.capacity(self.gpu));
        }
        let changes = self.state.changes;
        self.start_teams();
        self.state.changes != changes
    }

    /// A fault of the whole device, shown by its oldest team and any that are elsewhere.
    pub(super) fn fault(&self, kind: FaultKind, detail: &str) -> Box<Fault> {
        let mut teams: Vec<_> = self.teams.iter().flatten().collect();
        teams.sort_by_key(|team| (team.launch_id, team.context.index));
        let mut fault = Fault::new(kind, detail);
        for site in teams.iter().flat_map(|team| team.sites(&self.launches[&team.launch_id].0)) {
            if fault.sites.iter().all(|known| known.team == site.team || known.trace != site.trace)
            {
                fault.sites.push(site);
            }
        }
        fault
    }
}
