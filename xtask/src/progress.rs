//! Says how far a long simulation has come.
//!
//! It writes whole lines, on a terminal too, since the program writes there as well.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use indicatif::{FormattedDuration, HumanCount};
use simulator::{Activity, Meter};

use crate::ui::Ui;

/// The wait for the next line is at least the time so far, divided by this.
const BACKOFF: u32 = 4;

pub fn parse_seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.trim().parse()?)?)
}

/// Does `work`, with a line after each `interval` in which the device ran. Zero asks for none.
pub fn during<T>(interval: Duration, meter: &Meter, ui: &Ui, work: impl FnOnce() -> T) -> T {
    let (start, (working, ended)) = (Instant::now(), mpsc::channel::<()>());
    let watch = move || {
        let (mut shown, wait) = (0, || interval.max(start.elapsed() / BACKOFF));
        while !interval.is_zero() && ended.recv_timeout(wait()) == Err(RecvTimeoutError::Timeout) {
            let activity = meter.read();
            if activity.warp_instructions > shown {
                shown = activity.warp_instructions;
                ui.status("Simulating", describe(&activity, start.elapsed()));
            }
        }
    };
    thread::scope(|scope| {
        scope.spawn(watch);
        let _until_the_end = working;
        work()
    })
}

fn describe(activity: &Activity, elapsed: Duration) -> String {
    let &Activity { ref kernel, ended_teams, teams, launches, warp_instructions } = activity;
    let [ended, teams, launches, executed] =
        [ended_teams, teams, launches, warp_instructions].map(HumanCount);
    let now = match kernel {
        Some(symbol) => {
            format!(
                "{}, {ended} of {teams} teams done",
                report::kernel_label(symbol).escape_debug()
            )
        }
        None => "between kernels".to_owned(),
    };
    format!(
        "{now}; launch {launches}, {executed} warp instructions in {}",
        FormattedDuration(elapsed)
    )
}
