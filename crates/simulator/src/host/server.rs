//! Answers the stand-in drivers, and runs the device while kernels are under way.

use std::{
    collections::{HashMap, HashSet},
    os::unix::net::UnixStream,
    sync::{Arc, mpsc::Receiver},
    thread,
    time::{Duration, Instant},
};

use statistics::Statistics;

use super::{
    requests::{Answer, Context},
    totals::Totals,
};
use crate::{
    device::{Ending, HeapShortfall, Progress},
    error::Error,
    options::Options,
    protocol::{Message, Reply, Request},
    wire,
};

/// A host thread that waits for a reply.
pub type Caller = Arc<UnixStream>;

pub enum Event {
    Request(Message, Caller),
    ProgramEnded,
}

/// How long an idle device holds back a kernel from a helper thread, such as a `nowait` region's,
/// so that others can join it; and how often it does so in one run.
const GATHERING: Duration = Duration::from_millis(40);
const MAX_GATHERINGS: u32 = 12;
/// How long the whole device waits for the host to answer one warp, and how long a device that can
/// do nothing else waits for that or for another kernel.
const HOST_PATIENCE: Duration = Duration::from_secs(2);
const LAST_HOST_PATIENCE: Duration = Duration::from_secs(10);
/// The same for one warp while the host may be in the middle of another's call.
const BUSY_HOST_PATIENCE: Duration = Duration::from_millis(5);
/// How long the host gets to print what a kernel sent it just before a fault.
const DRAINING: Duration = Duration::from_millis(150);

pub struct Server {
    context: Context,
    events: Receiver<Event>,
    /// Those who wait for a launch, by its id, and the one being served. Each has its process.
    launchers: HashMap<u64, (u32, Caller)>,
    caller: Option<(u32, Caller)>,
    totals: Totals,
    launches: u64,
    from_helper_thread: bool,
    gatherings: u32,
    has_ended: bool,
}

impl Server {
    pub fn new(options: &Options, events: Receiver<Event>) -> Result<Self, Error> {
        Ok(Self {
            context: Context::new(options).map_err(Error::Setup)?,
            events,
            launchers: HashMap::new(),
            caller: None,
            totals: Totals::new(options),
            launches: 0,
            from_helper_thread: false,
            gatherings: 0,
            has_ended: false,
        })
    }

    /// Serves until the program ends. At the first error it tells the program to exit.
    pub fn serve(&mut self) -> Result<(), Error> {
        let result = self.serve_until_error();
        let mut output = Vec::new();
        for ending in self.context.device.abandon() {
            self.totals.add(ending.statistics);
            output.extend(ending.output);
        }
        if result.is_err() {
            if self.context.uses_rpc() {
                thread::sleep(DRAINING);
            }
            // One thread ends each process, and the others stay blocked.
            let mut stopped = HashSet::new();
            for (process, caller) in self.caller.iter().chain(self.launchers.values()) {
                if stopped.insert(*process) {
                    send(caller, &Reply::Stop { output: std::mem::take(&mut output) });
                }
            }
            while !self.has_ended
                && let Ok(Event::Request(Message { process, request }, caller)) = self.events.recv()
            {
                if stopped.insert(process) || request == Request::Describe {
                    send(&caller, &Reply::Stop { output: Vec::new() });
                }
            }
        }
        result
    }

    pub fn was_used(&self) -> bool {
        self.context.has_modules()
    }

    pub fn heap_shortfalls(&self) -> Vec<HeapShortfall> {
        self.context.device.heap_shortfalls()
    }

    pub fn statistics(&self) -> Statistics {
        self.totals.statistics(&self.context)
    }

    fn serve_until_error(&mut self) -> Result<(), Error> {
        let mut has_waited_in_vain = false;
        while !self.has_ended {
            if self.context.device.is_idle() {
                self.handle(self.events.recv().unwrap_or(Event::ProgramEnded))?;
                self.gather()?;
                continue;
            }
            let start = Instant::now();
            match self.context.device.run()? {
                Progress::Paused => {}
                Progress::Ended(ending) => {
                    let Ending { launch_id, statistics, output } = *ending;
                    self.totals.add(statistics);
                    let launcher = self.launchers.remove(&launch_id);
                    launcher.inspect(|(_, to)| send(to, &Reply::Output { output }));
                }
                Progress::AwaitsHost => {
                    let is_busy = self.context.device.host().may_be_busy_elsewhere();
                    let patience = if is_busy { BUSY_HOST_PATIENCE } else { HOST_PATIENCE };
                    if !self.wait(patience, Self::host_has_answered)? {
                        self.context.device.host().stop_waiting();
                    }
                }
                Progress::Stalled(fault) => {
                    let patience = match self.context.device.host().is_unanswered() {
                        true => LAST_HOST_PATIENCE,
                        false if self.context.device.polls_unified_memory() => HOST_PATIENCE,
                        false => HOST_PATIENCE * u32::from(self.from_helper_thread),
                    };
                    let launches = self.launches;
                    let has_news = self
                        .wait(patience, |it| it.launches != launches || it.host_has_answered())?;
                    // A kernel that waits for the host gets one look at the clock afterwards.
                    let may_give_up =
                        self.context.device.host().is_unanswered() && !has_waited_in_vain;
                    if !has_news && !may_give_up {
                        return Err(fault.into());
                    }
                    has_waited_in_vain = !has_news;
                }
            }
            self.totals.show(&self.context.device);
            // A runtime that bounds its wait for the host has to see that time go by.
            if self.context.device.host().is_unanswered() {
                self.context.device.pass_time(start.elapsed());
            }
            while let Ok(event) = self.events.try_recv() {
                self.handle(event)?;
            }
        }
        Ok(())
    }

    fn host_has_answered(&mut self) -> bool {
        self.context.device.take_host_answer()
    }

    fn gather(&mut self) -> Result<(), Error> {
        if self.from_helper_thread
            && !self.context.device.is_idle()
            && self.gatherings < MAX_GATHERINGS
        {
            self.gatherings += 1;
            self.wait(GATHERING, |_| false)?;
        }
        Ok(())
    }

    /// Serves requests until a condition holds, and returns whether it did in time.
    fn wait(
        &mut self,
        limit: Duration,
        is_over: impl Fn(&mut Self) -> bool,
    ) -> Result<bool, Error> {
        let start = Instant::now();
        while !self.has_ended && !is_over(self) {
            if start.elapsed() >= limit {
                return Ok(false);
            } else if let Ok(event) = self.events.recv_timeout(Duration::from_micros(50)) {
                self.handle(event)?;
            }
        }
        Ok(true)
    }

    fn handle(&mut self, event: Event) -> Result<(), Error> {
        let Event::Request(message, caller) = event else {
            self.has_ended = true;
            return Ok(());
        };
        let process = message.process;
        self.caller = Some((process, caller.clone()));
        match self.context.answer(message)? {
            Answer::Now(reply) => send(&caller, &reply),
            Answer::AfterLaunch { id, is_in_background } => {
                self.launches += 1;
                self.from_helper_thread = is_in_background;
                self.launchers.insert(id, (process, caller));
            }
        }
        self.caller = None;
        Ok(())
    }
}

fn send(to: &UnixStream, reply: &Reply) {
    // A program that has died needs no reply, and its end is reported separately.
    _ = wire::send(reply, to);
}
