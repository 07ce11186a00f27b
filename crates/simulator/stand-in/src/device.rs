//! The simulated device, as both drivers see it.

use std::{
    ffi::{CStr, c_char, c_void},
    ptr, thread,
    time::Duration,
};

use crate::{
    connection::{self, ask, wrong_reply},
    construct,
    protocol::{ARENA_BASE, ARENA_BYTES, Copying, Dispatch, GARBAGE, Purpose, Reply, Request},
    registry,
};

unsafe extern "C" {
    safe fn gettid() -> u32;
}

pub fn allocate(device: u32, size: usize, is_shared_with_host: bool) -> Option<u64> {
    let bytes = size as u64;
    let purpose =
        if is_shared_with_host { Purpose::Pinned } else { construct::purpose(device, bytes) };
    let host = match &purpose {
        Purpose::Mapped { clause } => Some(clause.host..clause.host + bytes - clause.padding),
        _ => None,
    };
    let address = match ask(Request::Allocate { device, bytes, purpose }) {
        Reply::Address { address } => address,
        Reply::Refused => return None,
        _ => wrong_reply(),
    };
    if let Some(host) = host {
        registry::lock().add_mapping(device, host, address);
    }
    // Filled on this side, which is about to touch every page for its copy anyway. Fresh host
    // memory stays zero, as libomptarget's RPC server takes it to be.
    if !is_shared_with_host {
        // SAFETY: the range was just allocated, in the mapping that `connection` made.
        unsafe { (address as *mut u8).write_bytes(GARBAGE, size) };
    }
    Some(address)
}

pub fn free(address: u64) {
    if !connection::is_cut_off() {
        registry::lock().remove_mapping(address);
        ask(Request::Free { address });
    }
}

fn is_in_arena(address: u64) -> bool {
    (ARENA_BASE..ARENA_BASE + ARENA_BYTES).contains(&address)
}

impl Copying {
    /// For the thread that libomptarget calls on, whichever makes the copy.
    pub fn new(to: u64, from: u64, size: usize) -> Self {
        construct::note_copy(to);
        Self { to, from, bytes: size as u64, construct: construct::current() }
    }

    /// Stops the program if a range starts in device memory and is not all in one live allocation.
    ///
    /// # Safety
    /// Any range in host memory must be valid.
    pub unsafe fn run(self) {
        let Self { to, from, bytes, .. } = self;
        let is_seen = bytes != 0 && (is_in_arena(to) || is_in_arena(from));
        let is_awaited = is_seen && ask(Request::Copy { copy: self.clone() }) == Reply::Awaited;
        // SAFETY: the simulator vouches for device memory, and the caller for the rest.
        unsafe { ptr::copy(from as *const u8, to as *mut u8, bytes as usize) };
        if is_awaited {
            ask(Request::Copied { copy: self });
        }
    }
}

/// # Safety
/// As for [`Copying::run`].
pub unsafe fn copy(to: u64, from: u64, size: usize) {
    // SAFETY: the contract is the same.
    unsafe { Copying::new(to, from, size).run() }
}

/// # Safety
/// As for [`Copying::run`].
pub unsafe fn fill<T: Copy>(to: u64, value: T, count: usize) {
    if count != 0 && is_in_arena(to) {
        ask(Request::Fill { address: to, bytes: (count * size_of::<T>()) as u64 });
    }
    // SAFETY: the simulator vouches for device memory, and the caller for the rest.
    (0..count).for_each(|index| unsafe { (to as *mut T).add(index).write_unaligned(value) });
}

pub fn load(device: u32, image: &[u8]) -> u64 {
    construct::note_load();
    let variables = registry::lock().variables();
    let Reply::Module { module } = ask(Request::Load { device, image: image.to_vec(), variables })
    else {
        wrong_reply()
    };
    module
}

/// A variable's address and size, or a kernel's handle and the size of its arguments.
pub fn find(module: u64, name: &[u8]) -> Option<(u64, u64)> {
    let found = match ask(Request::Find { module, name: name.to_vec() }) {
        Reply::Symbol { value, bytes } => Some((value, bytes)),
        Reply::Refused => None,
        _ => wrong_reply(),
    };
    construct::note_symbol(name, found.map(|(address, _)| address));
    found
}

/// Sets the limit of NVPTX's heap, unless `bytes` is 0, and returns it.
pub fn heap_limit(device: u32, bytes: u64) -> u64 {
    let Reply::HeapLimit { bytes } = ask(Request::HeapLimit { device, bytes }) else {
        wrong_reply()
    };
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
        let is_unified = registry::lock().is_unified;
        Self {
            kernel,
            teams,
            threads,
            dynamic_shared_bytes,
            stack_bytes: 0,
            is_in_background: gettid() != std::process::id(),
            arguments: arguments.to_vec(),
            construct: construct::current().map_or(0, |construct| construct.number),
            is_unified,
            pointers: construct::pointers(),
        }
    }

    pub fn run(self) {
        let Reply::Output { output } = ask(Request::Launch { dispatch: self }) else {
            wrong_reply()
        };
        connection::print(&output);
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
