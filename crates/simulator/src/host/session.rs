//! Starts a program with the stand-in drivers, and serves it until it ends.

use std::{
    fs::File,
    os::{
        fd::AsRawFd,
        unix::{
            net::{UnixListener, UnixStream},
            process::ExitStatusExt,
        },
    },
    path::PathBuf,
    process::{self, Command, ExitStatus},
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    thread,
};

use statistics::Statistics;

use super::{
    drivers,
    server::{Event, Server},
};
use crate::{
    device::HeapShortfall, error::Error, options::Options, protocol::SOCKET_VARIABLE, wire,
};

/// How a program's run went.
pub struct Run {
    /// The program's exit status, or why it was stopped.
    pub result: Result<ExitStatus, Error>,
    /// Whether it exited with 0, which it may do without having used the device.
    pub has_succeeded: bool,
    /// What ran, up to any fault.
    pub statistics: Statistics,
    pub heap_shortfalls: Vec<HeapShortfall>,
}

/// Runs a command, which may be an offload program or a script that starts some.
pub fn run(mut command: Command, options: &Options) -> Result<Run, Error> {
    let folder = tempfile::Builder::new().prefix("devicertl-").tempdir().map_err(Error::Setup)?;
    // TMPDIR may be too long for a socket's address, or have a colon, which would split a search path.
    let handle = File::open(&folder).map_err(Error::Setup)?;
    let short_name = PathBuf::from(format!("/proc/{}/fd/{}", process::id(), handle.as_raw_fd()));
    let socket = short_name.join("socket");
    let listener = UnixListener::bind(&socket).map_err(Error::Setup)?;
    drivers::install(&short_name, &mut command).map_err(Error::Setup)?;
    command
        .env(SOCKET_VARIABLE, &socket)
        .env("OMP_TARGET_OFFLOAD", "MANDATORY")
        // libomptarget's pool of small allocations would hide overruns and uses after free.
        .env("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0");

    let (sender, events) = mpsc::channel();
    let mut server = Server::new(options, events)?;
    let name = command.get_program().display().to_string();
    let mut child = command.spawn().map_err(|error| Error::Start(name.clone(), error))?;
    let requests = sender.clone();
    thread::spawn(move || listen(&listener, &requests));
    let waiter = thread::spawn(move || {
        let status = child.wait();
        _ = sender.send(Event::ProgramEnded);
        status
    });

    let served = server.serve();
    let status = waiter.join().expect("waiting does not panic");
    let has_succeeded = status.as_ref().is_ok_and(ExitStatus::success);
    let statistics = server.statistics();
    let result = served.and_then(|()| match status.map_err(|error| Error::Start(name, error))? {
        // libomptarget aborts when it has no image for the device.
        status
            if !server.was_used()
                && (status.success() || status.signal() == Some(libc::SIGABRT)) =>
        {
            Err(Error::NeverOffloaded(options.arch))
        }
        status => Ok(status),
    });
    // A connection that says nothing ends the listener.
    _ = UnixStream::connect(socket);
    Ok(Run { result, has_succeeded, statistics, heap_shortfalls: server.heap_shortfalls() })
}

/// Gives each connection a thread that passes its requests on.
fn listen(listener: &UnixListener, events: &Sender<Event>) {
    for stream in listener.incoming().map_while(Result::ok).map(Arc::new) {
        let Ok(first) = wire::receive(&*stream) else { return };
        let events = events.clone();
        thread::spawn(move || {
            let rest = std::iter::from_fn(|| wire::receive(&*stream).ok());
            let mut all = [first].into_iter().chain(rest);
            all.try_for_each(|request| events.send(Event::Request(request, stream.clone())))
        });
    }
}
