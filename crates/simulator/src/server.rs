//! Answers the stand-in drivers, and runs the engine while kernels are under way.

use std::{
    collections::{BTreeMap, HashMap},
    os::unix::net::UnixStream,
    rc::Rc,
    sync::{Arc, mpsc::Receiver},
    thread,
    time::{Duration, Instant},
};

use targets::Arch;

use crate::{
    Error, Options,
    engine::{Ending, Engine, Progress, Request},
    gpu::Gpu,
    image::{Module, embedded_ir, kernel_names},
    memory::{Action, Owner},
    protocol::{Message, reply, request},
    statistics::{KernelStatistics, Statistics},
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
    arch: Arch,
    engine: Engine,
    events: Receiver<Event>,
    modules: Vec<Rc<Module>>,
    /// Those who wait for a launch, by its ticket, and the one being served.
    launchers: HashMap<u64, Caller>,
    caller: Option<Caller>,
    totals: BTreeMap<String, KernelStatistics>,
    launches: u64,
    from_helper_thread: bool,
    gatherings: u32,
    has_ended: bool,
}

impl Server {
    pub fn new(options: &Options, events: Receiver<Event>) -> Result<Self, Error> {
        Ok(Self {
            arch: options.arch,
            engine: Engine::new(options).map_err(Error::Setup)?,
            events,
            modules: Vec::new(),
            launchers: HashMap::new(),
            caller: None,
            totals: BTreeMap::new(),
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
        for ending in self.engine.abandon().collect::<Vec<_>>() {
            self.count(ending.statistics);
            output.extend(ending.output);
        }
        if result.is_err() {
            if self.modules.iter().any(|module| module.uses_rpc()) {
                thread::sleep(DRAINING);
            }
            // One thread ends the process, and the others stay blocked.
            let caller = self.caller.take().or(self.launchers.values().next().cloned());
            caller.inspect(|caller| send(caller, &Message::new(&[reply::STOP], output)));
            while !self.has_ended
                && let Ok(Event::Request(message, caller)) = self.events.recv()
            {
                // This is another process, which a script has started.
                if message.words[0] == request::DESCRIBE {
                    send(&caller, &Message::new(&[reply::STOP], []));
                }
            }
        }
        result
    }

    pub fn was_used(&self) -> bool {
        !self.modules.is_empty()
    }

    pub fn statistics(&self) -> Statistics {
        let kernels = self.totals.values().cloned().collect();
        Statistics { version: Statistics::VERSION, architecture: self.arch.to_string(), kernels }
    }

    fn serve_until_error(&mut self) -> Result<(), Error> {
        while !self.has_ended {
            if self.engine.is_idle() {
                self.handle(self.events.recv().unwrap_or(Event::ProgramEnded))?;
                self.gather()?;
                continue;
            }
            match self.engine.run()? {
                Progress::Paused => {}
                Progress::Ended(Ending { ticket, statistics, output }) => {
                    self.count(statistics);
                    let launcher = self.launchers.remove(&ticket);
                    launcher.inspect(|to| send(to, &Message::new(&[reply::DONE], output)));
                }
                Progress::AwaitsHost => {
                    let is_busy = self.engine.device.host.may_be_busy_elsewhere();
                    let patience = if is_busy { BUSY_HOST_PATIENCE } else { HOST_PATIENCE };
                    if !self.wait(patience, Self::host_has_answered)? {
                        self.engine.device.host.stop_waiting();
                    }
                }
                Progress::Stalled(fault) => {
                    let patience = match self.engine.device.host.is_unanswered() {
                        true => LAST_HOST_PATIENCE,
                        false => HOST_PATIENCE * u32::from(self.from_helper_thread),
                    };
                    let launches = self.launches;
                    if !self
                        .wait(patience, |it| it.launches != launches || it.host_has_answered())?
                    {
                        return Err(fault.into());
                    }
                }
            }
            while let Ok(event) = self.events.try_recv() {
                self.handle(event)?;
            }
        }
        Ok(())
    }

    fn host_has_answered(&mut self) -> bool {
        let device = &mut self.engine.device;
        device.host.take_answer(&device.memory).then(|| self.engine.disturb()).is_some()
    }

    fn gather(&mut self) -> Result<(), Error> {
        if self.from_helper_thread && !self.engine.is_idle() && self.gatherings < MAX_GATHERINGS {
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

    fn count(&mut self, launch: KernelStatistics) {
        self.totals.entry(launch.name.clone()).or_default().add(launch);
    }

    fn handle(&mut self, event: Event) -> Result<(), Error> {
        let Event::Request(message, caller) = event else {
            self.has_ended = true;
            return Ok(());
        };
        self.caller = Some(caller.clone());
        if message.words[0] == request::LAUNCH {
            let ticket = self.launch(message)?;
            self.launchers.insert(ticket, caller);
        } else {
            send(&caller, &self.answer(&message)?.unwrap_or(Message::new(&[reply::REFUSED], [])));
        }
        self.caller = None;
        Ok(())
    }

    fn launch(&mut self, Message { words, bytes }: Message) -> Result<u64, Error> {
        let module = self.modules[(words[1] >> 32) as usize].clone();
        let size = |first: usize| [0, 1, 2].map(|axis| words[first + axis] as u32);
        self.launches += 1;
        self.from_helper_thread = words[9] != 0;
        Ok(self.engine.launch(Request {
            module,
            kernel: words[1] as u32 as usize,
            teams: size(2),
            threads: size(5),
            dynamic_shared_bytes: words[8],
            arguments: bytes,
        })?)
    }

    fn answer(&mut self, message: &Message) -> Result<Option<Message>, Error> {
        let [kind, first, second, ..] = message.words;
        let memory = &mut self.engine.device.memory;
        let done = |first, second| Message::new(&[reply::DONE, first, second], []);
        Ok(match kind {
            request::DESCRIBE => {
                let Gpu { compute_units, threads_per_unit } = Gpu::like(self.arch);
                let words =
                    [reply::DONE, self.arch.wave_size.into(), compute_units, threads_per_unit];
                Some(Message::new(&words, format!("{}\n{}", self.arch, memory.arena.path())))
            }
            request::ALLOCATE => {
                let owner = if second == 0 { Owner::Host } else { Owner::Pinned };
                memory.allocate(first, 256, owner, None).map(|address| done(address, 0))
            }
            request::FREE => {
                Some(memory.free(first, &[Owner::Host, Owner::Pinned]).map(|()| done(0, 0))?)
            }
            request::CHECK => {
                Some(memory.find(first, second, Action::HostCopy).map(|_| done(0, 0))?)
            }
            request::LOAD => {
                let ir = embedded_ir(&message.bytes).ok_or(Error::NoEmbeddedIr)?;
                let module = Module::load(ir, self.arch, memory)?;
                if let Some(name) =
                    kernel_names(&message.bytes).into_iter().find(|it| module.kernel(it).is_none())
                {
                    return Err(Error::KernelWithoutIr(name));
                }
                self.modules.push(Rc::new(module));
                Some(done(self.modules.len() as u64 - 1, 0))
            }
            request::FIND => {
                let (module, name) =
                    (&self.modules[first as usize], String::from_utf8_lossy(&message.bytes));
                let kernel = |index: usize| {
                    (first << 32 | index as u64, module.kernels[index].argument_bytes)
                };
                let found =
                    module.kernel(&name).map(kernel).or_else(|| module.variable(&name, memory));
                found.map(|(handle, size)| done(handle, size))
            }
            request::HEAP => {
                memory.heap_limit = if first == 0 { memory.heap_limit } else { first };
                Some(done(memory.heap_limit, 0))
            }
            _ => None,
        })
    }
}

fn send(to: &UnixStream, message: &Message) {
    // A program that has died needs no reply, and its end is reported separately.
    _ = message.send(to);
}
