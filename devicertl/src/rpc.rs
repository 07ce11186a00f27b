//! Calls to the host that a warp makes together, over the ports of `rpc_client`.

use crate::arch::{self, atomic};
use crate::fault::fatal;
use crate::rpc_client::{Client, ERROR_PORT, Opcode, PACKET_BYTES, Packet};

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
            // SAFETY: the search stays below `port_count`, and has locked this port.
            unsafe { client.announce(index, lanes, opcode) };
        }
        arch::sync_lanes(lanes);
        let port = Self { index: arch::read_first_lane(lanes, index), lanes };
        let result = conversation(&port);
        arch::sync_lanes(lanes);
        if arch::is_first_lane(lanes) {
            // SAFETY: this lane locked it, and every lane is done.
            unsafe { client.unlock(port.index) };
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
            // SAFETY: a `Port` exists only while its lock is held.
            unsafe { Client::get().exchange(self.index) };
        }
        arch::sync_lanes(self.lanes);
    }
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
