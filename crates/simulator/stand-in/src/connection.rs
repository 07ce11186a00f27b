//! The way to the simulator, and what a forked child keeps of it.

use std::{
    env,
    ffi::c_void,
    fs::File,
    io,
    os::{fd::AsRawFd, unix::net::UnixStream},
    process,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use crate::{
    protocol::{
        ARENA_BASE, ARENA_BYTES, Description, FAULT_STATUS, Message, Reply, Request,
        SOCKET_VARIABLE,
    },
    wire,
};

unsafe extern "C" {
    static stdout: *mut c_void;
    fn fwrite(data: *const u8, size: usize, count: usize, stream: *mut c_void) -> usize;
    fn fflush(stream: *mut c_void) -> i32;
    fn mmap(at: u64, size: u64, protection: i32, flags: i32, file: i32, offset: i64) -> u64;
    safe fn pthread_atfork(
        before: Option<extern "C" fn()>,
        in_parent: Option<extern "C" fn()>,
        in_child: Option<extern "C" fn()>,
    ) -> i32;
    safe fn _exit(status: i32) -> !;
}

const READ_WRITE: i32 = 3;
const SHARED_FIXED_NOREPLACE: i32 = 0x10_0001;
const PRIVATE_FIXED_NORESERVE: i32 = 0x4012;

static ARENA: OnceLock<File> = OnceLock::new();
/// Whether libomptarget holds anything on a device.
static IS_IN_USE: AtomicBool = AtomicBool::new(false);
static IS_CUT_OFF: AtomicBool = AtomicBool::new(false);

/// The device, with its memory mapped into this process.
pub fn device() -> &'static Description {
    static DEVICE: OnceLock<Description> = OnceLock::new();
    DEVICE.get_or_init(|| {
        let Reply::Description { device } = ask(Request::Describe) else { wrong_reply() };
        map_arena(&device.arena).unwrap_or_else(|error| fail("cannot map device memory", &error));
        pthread_atfork(None, None, Some(after_fork));
        device
    })
}

fn map_arena(path: &str) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(path)?;
    let file = ARENA.get_or_init(|| file).as_raw_fd();
    // SAFETY: the flags refuse to replace any mapping that is there already.
    let mapped =
        unsafe { mmap(ARENA_BASE, ARENA_BYTES, READ_WRITE, SHARED_FIXED_NOREPLACE, file, 0) };
    if mapped == ARENA_BASE { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// What libomptarget holds on the device stays the parent's, as with the vendors' drivers.
extern "C" fn after_fork() {
    if let Some(file) = ARENA.get().filter(|_| IS_IN_USE.load(SeqCst)) {
        IS_CUT_OFF.store(true, SeqCst);
        let flags = PRIVATE_FIXED_NORESERVE;
        // SAFETY: it replaces `map_arena`'s mapping with one of the same contents, in which the
        // child's writes to pinned memory stay its own.
        unsafe { mmap(ARENA_BASE, ARENA_BYTES, READ_WRITE, flags, file.as_raw_fd(), 0) };
    }
}

/// Whether this process was forked from one that had used the device.
pub fn is_cut_off() -> bool {
    IS_CUT_OFF.load(SeqCst)
}

pub fn refuse_if_cut_off() {
    if is_cut_off() {
        eprintln!(
            "devicertl: a forked child cannot use the device that its parent has used, here or on \
             a real GPU; fork before the first target construct, or exec a program"
        );
        stop()
    }
}

/// Sends a request and waits for its reply.
pub fn ask(request: Request) -> Reply {
    // Each with the process that made it. Not thread-local: libomptarget still calls after a
    // thread's destructors have run.
    static IDLE: Mutex<Vec<(u32, UnixStream)>> = Mutex::new(Vec::new());
    refuse_if_cut_off();
    if matches!(request, Request::Allocate { .. } | Request::Load { .. }) {
        IS_IN_USE.store(true, SeqCst);
    }
    let process = process::id();
    let exchange = || {
        let idle = IDLE.lock().unwrap().pop_if(|(owner, _)| *owner == process);
        let connect = || UnixStream::connect(env::var_os(SOCKET_VARIABLE).unwrap_or_default());
        let stream = idle.map_or_else(connect, |(_, stream)| Ok(stream))?;
        wire::send(&Message { process, request }, &stream)?;
        let answer = wire::receive(&stream)?;
        IDLE.lock().unwrap().push((process, stream));
        Ok(answer)
    };
    match exchange().unwrap_or_else(|error| fail("lost the simulator", &error)) {
        Reply::Stop { output } => {
            print(&output);
            stop()
        }
        reply => reply,
    }
}

pub fn wrong_reply() -> ! {
    fail("lost the simulator", &io::ErrorKind::InvalidData.into())
}

/// Prints through the program's own buffer, so that host and device output stay in order.
pub fn print(text: &[u8]) {
    // SAFETY: `text` is readable for its length, and `stdout` is the C library's own stream.
    unsafe { fwrite(text.as_ptr(), 1, text.len(), stdout) };
}

pub fn fail(what: &str, error: &io::Error) -> ! {
    eprintln!("devicertl: {what}: {error}");
    stop()
}

/// Exits without destructors, which would call into a libomptarget that holds its locks.
fn stop() -> ! {
    // SAFETY: `stdout` is the C library's own stream.
    unsafe { fflush(stdout) };
    _exit(FAULT_STATUS.into())
}
