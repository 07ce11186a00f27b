//! The device's side of libomptarget's remote procedure calls.
//!
//! Host and device share a number of ports in host memory. A port has one 64-byte packet for each
//! lane, and two flags: the device owns the packets while the flags are equal. Every step of a
//! call is the same: fill the packet, flip our flag, and wait until the host has flipped its own.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::arch::{self, atomic, atomic::Atomic32};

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

#[repr(C)]
struct Header {
    lanes: u64,
    opcode: Opcode,
}

impl Client {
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

    /// Hands the port's packets to the host, and waits to get them back.
    ///
    /// # Safety
    /// As for [`Self::announce`].
    pub unsafe fn exchange(&self, port: u32) {
        // SAFETY: the host made one pair of flags for each port.
        let (ours, theirs) = unsafe {
            (&*self.device_flags.add(port as usize), &*self.host_flags.add(port as usize))
        };
        // Libomptarget does not clear the flags, so both sides treat any value but zero as one.
        let flipped = u32::from(ours.load(Relaxed) == 0);
        atomic::release_system();
        ours.store(flipped, Relaxed);
        while theirs.load(Relaxed) != flipped {
            arch::pause();
        }
        atomic::acquire_system();
    }
}

/// Writes `text` to the host's standard error, once for the whole kernel, which must then trap:
/// the port stays locked, and later callers wait for that trap.
///
/// This stays in every kernel that might fail, so one lane does it all, a byte at a time.
pub fn write_fatal_error(text: &[u8]) {
    let (client, lanes) = (Client::get(), arch::active_lanes());
    if arch::is_first_lane(lanes) && client.port_count != 0 {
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
            if offset == PACKET_BYTES as u32 - 1 || sent as usize == text.len() {
                // SAFETY: the port is still locked.
                unsafe { client.exchange(ERROR_PORT) };
            }
        }
    }
    // The other lanes must not reach the trap first.
    arch::sync_lanes(lanes);
}
