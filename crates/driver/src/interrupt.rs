//! What a signal does to the tool: it ends every process that the tool has started, however
//! indirectly, and removes their temporary files.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use procfs::process::{Process, all_processes};
use rustix::process::{Pid, Signal, getpid, kill_process, set_child_subreaper};
use signal_hook::{flag, iterator::Signals, low_level::emulate_default_handler};

const SIGNALS: [Signal; 4] = [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT];
/// How long children get to end by themselves, and then how long to die of SIGKILL.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

static IS_SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Holds the folder that all temporary files go in, the compilers' too.
pub struct Guard(Option<PathBuf>);

impl Guard {
    /// For the start of `main`.
    pub fn install() -> io::Result<Self> {
        // A command that needs no temporary file works without a folder, and the others say why not.
        let folder = crate::scratch_folder().ok().map(|folder| folder.keep());
        let guard = Self(folder.clone());
        folder.iter().for_each(|folder| _ = tempfile::env::override_temp_dir(folder));
        // A process whose parent ends then stays a descendant.
        set_child_subreaper(Some(getpid()))?;
        // `nohup`, and a shell's `&`, ask for some to be ignored.
        let ignored = Process::myself().and_then(|own| own.status()).map_or(0, |it| it.sigign);
        let watched =
            SIGNALS.map(Signal::as_raw).into_iter().filter(|n| ignored >> (n - 1) & 1 == 0);
        let mut signals = Signals::new(watched.clone())?;
        for number in watched {
            flag::register(number, IS_SIGNALLED.clone())?;
        }
        thread::spawn(move || {
            signals.forever().next().inspect(|&number| end(number, folder.as_deref()));
        });
        Ok(guard)
    }
}

impl Drop for Guard {
    /// The folder stays if something was left in it for the user, as after a compiler's crash.
    fn drop(&mut self) {
        halt_if_signalled();
        self.0.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// After a signal this never returns, so that a child's end is not taken for a failure, and no new
/// child starts.
pub fn halt_if_signalled() {
    while IS_SIGNALLED.load(Ordering::SeqCst) {
        thread::park();
    }
}

fn end(number: i32, folder: Option<&Path>) {
    let send = |signal| descendants().into_iter().for_each(|pid| _ = kill_process(pid, signal));
    // The signal itself comes first, so that a compiler removes its half-written output.
    send(Signal::from_named_raw(number).unwrap_or(Signal::TERM));
    let start = Instant::now();
    while !descendants().is_empty() && start.elapsed() < 2 * GRACE {
        if start.elapsed() > GRACE {
            send(Signal::KILL);
        }
        thread::sleep(POLL);
    }
    folder.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
    // A shell stops its script only if the tool dies of the signal.
    _ = emulate_default_handler(number);
}

/// Those that still run. They share the tool's process group, for the terminal's sake, so that
/// group cannot be signalled.
fn descendants() -> Vec<Pid> {
    let mut children = HashMap::<_, Vec<_>>::new();
    let all = all_processes().into_iter().flatten().filter_map(|it| it.ok()?.stat().ok());
    all.for_each(|stat| children.entry(stat.ppid).or_default().push(stat));
    let (mut found, mut parents) = (Vec::new(), vec![getpid().as_raw_pid()]);
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            parents.push(child.pid);
            found.extend(Pid::from_raw(child.pid).filter(|_| child.state != 'Z'));
        }
    }
    found
}
