//! The device's side of libomptarget's remote procedure calls.
//!
//! Host and device share a number of ports in host memory. A port has one 64-byte packet for each
//! lane, and two flags: the device owns the packets while the flags are equal. Every step of a
//! call is the same: fill the packet, flip our flag, and wait until the host has flipped its own.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::arch::{self, atomic, atomic::Atomic32};
use crate::fault::fatal;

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

/// Kept free for the last words of a kernel, so that they need no search.
const ERROR_PORT: u32 = 0;

const PACKET_BYTES: usize = size_of::<Packet>();
type Packet = [u64; 8];

/// `__llvm_rpc_client`, which libomptarget fills in when it loads the image.
#[repr(C)]
struct Client {
    port_count: u32,
    host_flags: *const AtomicU32,
    device_flags: *const AtomicU32,
    headers: *mut Header,
    packets: *mut Packet,
    /// One bit for each port that a warp holds.
    locks: [Atomic32; 128],
}

#[repr(C)]
struct Header {
    lanes: u64,
    opcode: Opcode,
}

/// Every `port` below is less than `port_count`, and all but `try_lock` need its lock.
impl Client {
    fn get() -> &'static Self {
        // SAFETY: the shim returns a global with this layout.
        unsafe { &*arch::rpc_client().cast() }
    }

    fn lock_word(&self, port: u32) -> &Atomic32 {
        &self.locks[port as usize / 32 % self.locks.len()]
    }

    fn try_lock(&self, port: u32) -> bool {
        let bit = 1 << (port % 32);
        self.lock_word(port).fetch_or(bit) & bit == 0
    }

    fn unlock(&self, port: u32) {
        atomic::release_device();
        self.lock_word(port).fetch_and(!(1 << (port % 32)));
    }

    fn announce(&self, port: u32, lanes: u64, opcode: Opcode) {
        // SAFETY: the host made one header for each port, and the lock makes this one ours.
        unsafe { self.headers.add(port as usize).write(Header { lanes, opcode }) }
    }

    /// Hands the port's packets to the host, and waits to get them back.
    fn exchange(&self, port: u32) {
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

/// One call, made together by the lanes that opened it. All of them take each step.
pub struct Port {
    index: u32,
    lanes: u64,
}

impl Port {
    /// Runs `conversation` on a free port. `opcode` is the same in all lanes.
    pub fn with<T>(opcode: Opcode, conversation: impl FnOnce(&Self) -> T) -> T {
        let (client, lanes) = (Client::get(), arch::active_lanes());
        if client.port_count <= ERROR_PORT + 1 {
            fatal!("the host has started no RPC server for this image")
        }
        let mut index = ERROR_PORT + 1;
        if arch::is_first_lane(lanes) {
            while !client.try_lock(index) {
                index = if index + 1 < client.port_count { index + 1 } else { ERROR_PORT + 1 };
                arch::pause();
            }
            atomic::acquire_device();
            client.announce(index, lanes, opcode);
        }
        arch::sync_lanes(lanes);
        let port = Self { index: arch::read_first_lane(lanes, index), lanes };
        let result = conversation(&port);
        arch::sync_lanes(lanes);
        if arch::is_first_lane(lanes) {
            client.unlock(port.index);
        }
        result
    }

    /// Whether `condition` holds in any of the call's lanes.
    pub fn any(&self, condition: bool) -> bool {
        arch::ballot(self.lanes, condition) & self.lanes != 0
    }

    /// One of the first two words of the host's last answer to this lane.
    pub fn answer(&self, word: usize) -> u64 {
        // SAFETY: between exchanges the packet is this lane's.
        unsafe { (*self.packet())[word] }
    }

    pub fn send_word(&self, word: u64) {
        // SAFETY: between exchanges the packet is this lane's.
        unsafe { (*self.packet())[0] = word };
        self.exchange();
    }

    /// Sends a length and that many bytes, in as many packets as the longest lane needs.
    ///
    /// # Safety
    /// `bytes` points to `length` bytes, or `length` is 0.
    pub unsafe fn send_bytes(&self, bytes: *const u8, length: usize) {
        let packet = self.packet().cast::<u8>();
        // SAFETY: between exchanges the packet is this lane's.
        unsafe { packet.cast::<usize>().write(length) };
        let (mut sent, mut offset) = (0, size_of::<usize>());
        loop {
            let count = (length - sent).min(PACKET_BYTES - offset);
            // SAFETY: `count` bytes remain in both the source and the packet.
            unsafe { packet.add(offset).copy_from_nonoverlapping(bytes.wrapping_add(sent), count) };
            (sent, offset) = (sent + count, 0);
            self.exchange();
            if !self.any(sent < length) {
                break;
            }
        }
    }

    fn packet(&self) -> *mut Packet {
        let slot = self.index * arch::warp_size() + arch::lane_id();
        Client::get().packets.wrapping_add(slot as usize)
    }

    fn exchange(&self) {
        arch::sync_lanes(self.lanes);
        if arch::is_first_lane(self.lanes) {
            Client::get().exchange(self.index);
        }
        arch::sync_lanes(self.lanes);
    }
}

/// Writes `text` to the host's standard error, once for the whole kernel, which must then trap:
/// the port stays locked, and later callers wait for that trap.
///
/// This stays in every kernel that might fail, so one lane does it all, a byte at a time.
pub fn write_last_words(text: &[u8]) {
    let (client, lanes) = (Client::get(), arch::active_lanes());
    if arch::is_first_lane(lanes) && client.port_count != 0 {
        while !client.try_lock(ERROR_PORT) {}
        client.announce(ERROR_PORT, 1, Opcode::WriteToStderr);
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
                client.exchange(ERROR_PORT);
            }
        }
    }
    // The other lanes must not reach the trap first.
    arch::sync_lanes(lanes);
}

/// Calls `function` on the host with a copy of the `size` bytes at `data`.
///
/// # Safety
/// `data` points to `size` bytes, and `function` is the address of a suitable host function.
pub unsafe fn call_host(function: usize, data: *const u8, size: usize) -> u64 {
    Port::with(Opcode::CallHostFunction, |port| {
        // SAFETY: the caller's promise.
        unsafe { port.send_bytes(data, size) };
        port.send_word(function as u64);
        port.answer(0)
    })
}
