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

use crate::protocol::{
    ARENA_BASE, ARENA_BYTES, FAULT_STATUS, GARBAGE, Message, SOCKET_VARIABLE, reply, request,
};

unsafe extern "C" {
    static stdout: *mut c_void;
    fn fwrite(data: *const u8, size: usize, count: usize, stream: *mut c_void) -> usize;
    fn fflush(stream: *mut c_void) -> i32;
    fn mmap(at: u64, size: u64, protection: i32, flags: i32, file: i32, offset: i64) -> u64;
    safe fn gettid() -> u32;
    safe fn _exit(status: i32) -> !;
}

pub struct Device {
    pub architecture: String,
    pub warp_size: u32,
    pub compute_units: u32,
    pub threads_per_unit: u32,
}

/// The device, with its memory mapped into this process.
pub fn device() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    DEVICE.get_or_init(|| {
        let answer = ask(&[request::DESCRIBE], &[]).unwrap_or_default();
        let text = String::from_utf8_lossy(&answer.bytes);
        let (architecture, arena) = text.split_once('\n').unwrap_or_default();
        map_arena(arena).unwrap_or_else(|error| fail("cannot map device memory", &error));
        let [_, warp_size, compute_units, threads_per_unit, ..] = answer.words.map(|n| n as u32);
        Device { architecture: architecture.to_owned(), warp_size, compute_units, threads_per_unit }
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

/// Sends a request and waits for its reply, which is `None` if the simulator refused.
pub fn ask(words: &[u64], bytes: &[u8]) -> Option<Message> {
    // Not thread-local: libomptarget still calls after a thread's destructors have run.
    static IDLE: Mutex<Vec<UnixStream>> = Mutex::new(Vec::new());
    let exchange = || {
        let idle = IDLE.lock().unwrap().pop();
        let connect = || UnixStream::connect(env::var_os(SOCKET_VARIABLE).unwrap_or_default());
        let stream = idle.map_or_else(connect, Ok)?;
        Message::new(words, bytes).send(&stream)?;
        let answer = Message::receive(&stream)?;
        IDLE.lock().unwrap().push(stream);
        Ok(answer)
    };
    let answer = exchange().unwrap_or_else(|error| fail("lost the simulator", &error));
    match answer.words[0] {
        reply::DONE => Some(answer),
        reply::REFUSED => None,
        status => {
            assert_eq!(status, reply::STOP);
            print(&answer.bytes);
            stop()
        }
    }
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

pub fn allocate(size: usize, shared_with_host: bool) -> Option<u64> {
    let address = ask(&[request::ALLOCATE, size as u64, shared_with_host.into()], &[])?.words[1];
    // Filled on this side, which is about to touch every page for its copy anyway. Fresh host
    // memory stays zero, as libomptarget's RPC server takes it to be.
    if !shared_with_host {
        // SAFETY: the range was just allocated, in the mapping that `device` made.
        unsafe { (address as *mut u8).write_bytes(GARBAGE, size) };
    }
    Some(address)
}

pub fn free(address: u64) {
    ask(&[request::FREE, address], &[]);
}

/// Stops the program if a range starts in device memory and is not all in one live allocation.
fn checked(address: u64, size: usize) -> *mut u8 {
    if size != 0 && (ARENA_BASE..ARENA_BASE + ARENA_BYTES).contains(&address) {
        ask(&[request::CHECK, address, size as u64], &[]);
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
    ask(&[request::LOAD], image).unwrap_or_default().words[1]
}

/// A variable's address and size, or a kernel's handle and the size of its arguments.
pub fn find(module: u64, name: &[u8]) -> Option<(u64, u64)> {
    ask(&[request::FIND, module], name).map(|answer| (answer.words[1], answer.words[2]))
}

pub struct Launch {
    words: Vec<u64>,
    arguments: Vec<u8>,
    pub is_in_background: bool,
}

impl Launch {
    pub fn new(
        kernel: u64,
        teams: [u32; 3],
        threads: [u32; 3],
        shared: u32,
        arguments: &[u8],
    ) -> Self {
        let mut words = vec![request::LAUNCH, kernel];
        let is_in_background = gettid() != std::process::id();
        words.extend([teams, threads].as_flattened().iter().map(|&count| u64::from(count)));
        words.extend([u64::from(shared), is_in_background.into()]);
        Self { words, arguments: arguments.to_vec(), is_in_background }
    }

    pub fn run(self) {
        print(&ask(&self.words, &self.arguments).unwrap_or_default().bytes);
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
