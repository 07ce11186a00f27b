//! The device's side of libomptarget's remote procedure calls.
//!
//! Host and device share a number of ports in host memory. A port has one 64-byte packet for each
//! lane, and two flags: the device owns the packets while the flags are equal. Every step of a
//! call is the same: fill the packet, flip our flag, and wait until the host has flipped its own.
//!
//! Libomptarget serves only the last image that has the symbol `__llvm_rpc_client`, and OpenMPOpt
//! deletes that symbol if nothing refers to it. So only a program's own calls to the host do.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::arch::{self, atomic, atomic::Atomic32, atomic::Atomic64};

/// The requests that the runtime makes, numbered as libomptarget 22 and LLVM's libc number them.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Opcode {
    CallHostFunction = (b'o' as u32) << 24,
    WriteToStderr = LIBC | 3,
    Flush = LIBC | 19,
    PrintToStdout = LIBC | 21,
    PrintToStderr = LIBC | 22,
    /// The arguments follow each other without padding, as in an AMDGPU `va_list`.
    PrintPackedToStdout = LIBC | 24,
    PrintPackedToStderr = LIBC | 25,
}

const LIBC: u32 = (b'c' as u32) << 24;

/// Kept free for the message before a trap, so that it needs no search.
pub const ERROR_PORT: u32 = 0;

/// How long to wait for a host that has never answered, and so probably serves another image.
const FIRST_ANSWER_SECONDS: u64 = 10;
/// How long to wait for one that has. It may be running a host function, or writing to a full pipe.
const ANSWER_SECONDS: u64 = 600;

/// The address of the client while the host is known to serve it, and otherwise zero.
static SERVED_CLIENT: Atomic64 = Atomic64::new(0);

pub const PACKET_BYTES: usize = size_of::<Packet>();
pub type Packet = [u64; 8];

/// `__llvm_rpc_client`, which libomptarget fills in when it loads the image.
#[repr(C)]
pub struct Client {
    pub port_count: u32,
    host_flags: *const AtomicU32,
    device_flags: *const AtomicU32,
    headers: *mut Header,
    pub packets: *mut Packet,
    /// One bit for each port that a warp holds.
    locks: [Atomic32; 128],
}

const _: () = assert!(
    core::mem::offset_of!(Client, port_count) == abi::rpc::PORT_COUNT
        && core::mem::offset_of!(Client, host_flags) == abi::rpc::HOST_FLAGS
);

#[repr(C)]
struct Header {
    lanes: u64,
    opcode: Opcode,
}

impl Client {
    /// The client for a fatal error's message, if that can be had without naming its symbol. A
    /// `--debug` runtime names it anyway.
    pub fn for_fatal_error() -> Option<&'static Self> {
        if cfg!(devicertl_debug) {
            return Some(Self::get()).filter(|client| client.port_count != 0);
        }
        // SAFETY: `record` stores nothing but zero or the address of the one client.
        unsafe { (SERVED_CLIENT.load() as *const Self).as_ref() }
    }

    /// Notes how the last exchange ended.
    pub fn record(&'static self, is_served: bool) {
        SERVED_CLIENT.store(if is_served { core::ptr::from_ref(self) as u64 } else { 0 });
    }

    pub fn get() -> &'static Self {
        // SAFETY: the shim returns a global with this layout.
        unsafe { &*arch::rpc_client().cast() }
    }

    fn lock_word(&self, port: u32) -> &Atomic32 {
        &self.locks[port as usize / 32 % self.locks.len()]
    }

    pub fn try_lock(&self, port: u32) -> bool {
        let bit = 1 << (port % 32);
        self.lock_word(port).fetch_or(bit) & bit == 0
    }

    /// # Safety
    /// The caller holds the lock, and is done with the port.
    pub unsafe fn unlock(&self, port: u32) {
        atomic::release_device();
        self.lock_word(port).fetch_and(!(1 << (port % 32)));
    }

    /// # Safety
    /// `port` is less than `port_count`, and the caller holds its lock.
    pub unsafe fn announce(&self, port: u32, lanes: u64, opcode: Opcode) {
        // SAFETY: the host made one header for each port, and the lock makes this one ours.
        unsafe { self.headers.add(port as usize).write(Header { lanes, opcode }) }
    }

    /// Hands the port's packets to the host, and waits to get them back. Returns false if they do
    /// not come, after which the caller must trap.
    ///
    /// # Safety
    /// As for [`Self::announce`].
    pub unsafe fn exchange(&self, port: u32) -> bool {
        // SAFETY: the host made one pair of flags for each port.
        let (ours, theirs) = unsafe {
            (&*self.device_flags.add(port as usize), &*self.host_flags.add(port as usize))
        };
        // Libomptarget does not clear the flags, so both sides treat any value but zero as one.
        let flipped = u32::from(ours.load(Relaxed) == 0);
        atomic::release_system();
        ours.store(flipped, Relaxed);
        let (start, mut is_answered) = (arch::clock(), false);
        while !is_answered && arch::clock() - start <= patience() {
            arch::pause();
            is_answered = theirs.load(Relaxed) == flipped;
        }
        atomic::acquire_system();
        is_answered
    }
}

/// In ticks of the clock. It grows once the host answers any warp, since the caller is then in a queue.
fn patience() -> u64 {
    let seconds = if SERVED_CLIENT.load() == 0 { FIRST_ANSWER_SECONDS } else { ANSWER_SECONDS };
    seconds * arch::device_environment().clock_frequency
}

/// Writes `text` to the host's standard error, once for the whole kernel, which must then trap:
/// the port stays locked, and later callers wait for that trap.
///
/// This stays in every kernel that might fail in a program that prints, so one lane does it all,
/// a byte at a time.
pub fn write_fatal_error(client: &Client, text: &[u8]) {
    let lanes = arch::active_lanes();
    if arch::is_first_lane(lanes) {
        while !client.try_lock(ERROR_PORT) {}
        // SAFETY: the port exists, and is locked now.
        unsafe { client.announce(ERROR_PORT, 1, Opcode::WriteToStderr) };
        let packet = client.packets.cast::<u8>();
        // SAFETY: the first packet is that of the locked port's first lane.
        unsafe { packet.cast::<usize>().write(text.len()) };
        let mut sent = 0;
        while let Some(&byte) = text.get(sent as usize) {
            let offset = (sent + size_of::<usize>() as u32) % PACKET_BYTES as u32;
            // SAFETY: as above, and the offset is within the packet.
            unsafe { packet.add(offset as usize).write(byte) };
            sent += 1;
            let is_full = offset == PACKET_BYTES as u32 - 1 || sent as usize == text.len();
            // SAFETY: the port is still locked.
            if is_full && !unsafe { client.exchange(ERROR_PORT) } {
                break;
            }
        }
    }
    // The other lanes must not reach the trap first.
    arch::sync_lanes(lanes);
}
