//! A race that has been found.

use std::rc::Rc;

use super::shadow::Record;
use crate::{
    device::{atomicity::Scope, kernel::Kernel, source::trace},
    fault::{Fault, FaultKind, Site},
};

pub struct Race {
    pub earlier: Record,
    pub later: Record,
    /// Who made the earlier access.
    pub kernel: Rc<Kernel>,
    pub team: u64,
    pub warp: usize,
}

impl Race {
    /// `memory` names what both accesses touch.
    pub fn fault(&self, memory: &str) -> Box<Fault> {
        let (earlier, later) = (name(&self.earlier), name(&self.later));
        let detail =
            format!("nothing orders this {later} of {memory} after another thread's {earlier}");
        let mut fault = Fault::new(FaultKind::DataRace, detail);
        fault.sites.push(Site {
            kernel: self.kernel.name.clone(),
            team: self.team,
            warp: self.warp,
            lanes: self.earlier.lanes,
            activity: format!("the earlier {earlier}"),
            trace: trace([self.kernel.source.frames(self.earlier.position)]),
        });
        fault
    }
}

fn name(record: &Record) -> String {
    let kind = match record.scope {
        None => "",
        Some(Scope::Thread) => "thread-scope atomic ",
        Some(Scope::Warp) => "warp-scope atomic ",
        Some(Scope::Team) => "team-scope atomic ",
        Some(Scope::Device | Scope::System) => "atomic ",
    };
    format!("{kind}{}", if record.writes { "write" } else { "read" })
}
