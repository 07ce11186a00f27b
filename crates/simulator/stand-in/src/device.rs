//! The simulated device, as both drivers see it.

use std::{
    env,
    ffi::{CStr, c_char, c_void},
    fs::File,
    io,
    os::{fd::AsRawFd, unix::net::UnixStream},
    ptr,
    sync::{Mutex, OnceLock},
    thread,
    time::Duration,
};

use crate::{
    protocol::{
        ARENA_BASE, ARENA_BYTES, Description, Dispatch, FAULT_STATUS, GARBAGE, Reply, Request,
        SOCKET_VARIABLE,
    },
    wire,
};

unsafe extern "C" {
    static stdout: *mut c_void;
    fn fwrite(data: *const u8, size: usize, count: usize, stream: *mut c_void) -> usize;
    fn fflush(stream: *mut c_void) -> i32;
    fn mmap(at: u64, size: u64, protection: i32, flags: i32, file: i32, offset: i64) -> u64;
    safe fn gettid() -> u32;
    safe fn _exit(status: i32) -> !;
}

/// The device, with its memory mapped into this process.
pub fn device() -> &'static Description {
    static DEVICE: OnceLock<Description> = OnceLock::new();
    DEVICE.get_or_init(|| {
        let Reply::Description { device } = ask(Request::Describe) else { wrong_reply() };
        map_arena(&device.arena).unwrap_or_else(|error| fail("cannot map device memory", &error));
        device
    })
}

fn map_arena(path: &str) -> io::Result<()> {
    const READ_WRITE: i32 = 3;
    const SHARED_FIXED_NOREPLACE: i32 = 0x10_0001;
    let file = File::options().read(true).write(true).open(path)?;
    // SAFETY: the flags refuse to replace any mapping that is there already.
    let mapped = unsafe {
        mmap(ARENA_BASE, ARENA_BYTES, READ_WRITE, SHARED_FIXED_NOREPLACE, file.as_raw_fd(), 0)
    };
    if mapped == ARENA_BASE { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Sends a request and waits for its reply.
fn ask(request: Request) -> Reply {
    // Not thread-local: libomptarget still calls after a thread's destructors have run.
    static IDLE: Mutex<Vec<UnixStream>> = Mutex::new(Vec::new());
    let exchange = || {
        let idle = IDLE.lock().unwrap().pop();
        let connect = || UnixStream::connect(env::var_os(SOCKET_VARIABLE).unwrap_or_default());
        let stream = idle.map_or_else(connect, Ok)?;
        wire::send(&request, &stream)?;
        let answer = wire::receive(&stream)?;
        IDLE.lock().unwrap().push(stream);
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

fn wrong_reply() -> ! {
    fail("lost the simulator", &io::ErrorKind::InvalidData.into())
}

/// Prints through the program's own buffer, so that host and device output stay in order.
fn print(text: &[u8]) {
    // SAFETY: `text` is readable for its length, and `stdout` is the C library's own stream.
    unsafe { fwrite(text.as_ptr(), 1, text.len(), stdout) };
}

fn fail(what: &str, error: &io::Error) -> ! {
    eprintln!("devicertl: {what}: {error}");
    stop()
}

/// Exits without destructors, which would call into a libomptarget that holds its locks.
fn stop() -> ! {
    // SAFETY: `stdout` is the C library's own stream.
    unsafe { fflush(stdout) };
    _exit(FAULT_STATUS.into())
}

pub fn allocate(size: usize, is_shared_with_host: bool) -> Option<u64> {
    let address = match ask(Request::Allocate { bytes: size as u64, is_shared_with_host }) {
        Reply::Address { address } => address,
        Reply::Refused => return None,
        _ => wrong_reply(),
    };
    // Filled on this side, which is about to touch every page for its copy anyway. Fresh host
    // memory stays zero, as libomptarget's RPC server takes it to be.
    if !is_shared_with_host {
        // SAFETY: the range was just allocated, in the mapping that `device` made.
        unsafe { (address as *mut u8).write_bytes(GARBAGE, size) };
    }
    Some(address)
}

pub fn free(address: u64) {
    ask(Request::Free { address });
}

/// Stops the program if a range starts in device memory and is not all in one live allocation.
fn checked(address: u64, size: usize) -> *mut u8 {
    if size != 0 && (ARENA_BASE..ARENA_BASE + ARENA_BYTES).contains(&address) {
        ask(Request::Check { address, bytes: size as u64 });
    }
    address as *mut u8
}

/// # Safety
/// Any range in host memory must be valid.
pub unsafe fn copy(to: u64, from: u64, size: usize) {
    // SAFETY: the simulator vouches for device memory, and the caller for the rest.
    unsafe { ptr::copy(checked(from, size), checked(to, size), size) }
}

/// # Safety
/// As for [`copy`].
pub unsafe fn fill<T: Copy>(to: u64, value: T, count: usize) {
    let start = checked(to, count * size_of::<T>()).cast::<T>();
    // SAFETY: as in `copy`.
    (0..count).for_each(|index| unsafe { start.add(index).write_unaligned(value) });
}

pub fn load(image: &[u8]) -> u64 {
    let Reply::Module { module } = ask(Request::Load { image: image.to_vec() }) else {
        wrong_reply()
    };
    module
}

/// A variable's address and size, or a kernel's handle and the size of its arguments.
pub fn find(module: u64, name: &[u8]) -> Option<(u64, u64)> {
    match ask(Request::Find { module, name: name.to_vec() }) {
        Reply::Symbol { value, bytes } => Some((value, bytes)),
        Reply::Refused => None,
        _ => wrong_reply(),
    }
}

/// Sets the limit of NVPTX's heap, unless `bytes` is 0, and returns it.
pub fn heap_limit(bytes: u64) -> u64 {
    let Reply::HeapLimit { bytes } = ask(Request::HeapLimit { bytes }) else { wrong_reply() };
    bytes
}

impl Dispatch {
    pub fn new(
        kernel: u64,
        teams: [u32; 3],
        threads: [u32; 3],
        dynamic_shared_bytes: u32,
        arguments: &[u8],
    ) -> Self {
        let (is_in_background, arguments) = (gettid() != std::process::id(), arguments.to_vec());
        Self { kernel, teams, threads, dynamic_shared_bytes, is_in_background, arguments }
    }

    pub fn run(self) {
        let Reply::Output { output } = ask(Request::Launch { dispatch: self }) else {
            wrong_reply()
        };
        print(&output);
    }
}

/// Does some work now, or else on a thread of its own.
pub fn perform(in_background: bool, work: impl FnOnce() + Send + 'static) {
    if in_background { drop(thread::spawn(work)) } else { work() }
}

/// Lets the simulator have the processor while the host polls for its work.
pub fn pause() {
    thread::sleep(Duration::from_micros(500));
}

/// # Safety
/// `out` must have room for the text and its terminator.
pub unsafe fn write_text(out: *mut c_void, text: &str) {
    let terminated = [text.as_bytes(), &[0]].concat();
    // SAFETY: the caller's promise.
    unsafe { ptr::copy(terminated.as_ptr(), out.cast(), terminated.len()) }
}

/// # Safety
/// `text` must be a C string that outlives the result.
pub unsafe fn read_text<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_bytes()
}

/// Gives a value an address to serve as its handle, for the rest of the process.
pub fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}
