//! What the rewrites would have the host change about a kernel's launches. A kernel is right without it.

use llvm::ir::{Editor, Function, Ir};
use serde::{Deserialize, Serialize};

/// The attribute of a kernel whose host code asks for one thread a team, though it now has work for more.
pub(crate) const LIFTS_THREAD_LIMIT: &str = "devicertl-lifts-thread-limit";
const TEAMS: &str = "devicertl-teams";
const ITERATIONS: &str = "devicertl-iterations-of-a-team";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub kernel: String,
    pub lifts_thread_limit: bool,
    pub teams: Option<Teams>,
}

/// The number of teams that fill the GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Teams {
    pub count: u32,
    /// How many iterations of the kernel's loop each runs at a time.
    pub iterations: u32,
}

impl Teams {
    pub(crate) fn request<'m>(self, ir: Editor<'m>, kernel: Function<'m>) {
        ir.set_string_attribute(kernel, TEAMS, &self.count.to_string());
        ir.set_string_attribute(kernel, ITERATIONS, &self.iterations.to_string());
    }

    fn of(kernel: Function<'_>) -> Option<Self> {
        let number = |key| kernel.string_attribute(key)?.parse().ok();
        Some(Self { count: number(TEAMS)?, iterations: number(ITERATIONS)? })
    }
}

pub fn requests(ir: Ir<'_>) -> Vec<Request> {
    let requests = ir.definitions().into_iter().map(|kernel| Request {
        kernel: kernel.name(),
        lifts_thread_limit: kernel.string_attribute(LIFTS_THREAD_LIMIT).is_some(),
        teams: Teams::of(kernel),
    });
    requests.filter(|it| it.lifts_thread_limit || it.teams.is_some()).collect()
}
