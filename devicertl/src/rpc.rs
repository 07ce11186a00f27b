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
    /// `adds_nul` sends one more byte, a zero.
    ///
    /// # Safety
    /// `bytes` points to `length` bytes, or `length` is 0.
    pub unsafe fn send_bytes(&self, bytes: *const u8, length: usize, adds_nul: bool) {
        let (packet, total) = (self.packet().cast::<u8>(), length + usize::from(adds_nul));
        // SAFETY: between exchanges the packet is this lane's.
        unsafe { packet.cast::<usize>().write(total) };
        let (mut sent, mut offset) = (0, size_of::<usize>());
        loop {
            let count = (total - sent).min(PACKET_BYTES - offset);
            for index in 0..count {
                // SAFETY: the source is read only below `length`, and `count` bytes fit the packet.
                unsafe {
                    let byte = if sent + index < length { *bytes.add(sent + index) } else { 0 };
                    packet.add(offset + index).write(byte);
                }
            }
            (sent, offset) = (sent + count, 0);
            self.exchange();
            if !self.any(sent < total) {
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
        // SAFETY: a `Port` exists only while its lock is held.
        let is_lost =
            arch::is_first_lane(self.lanes) && !unsafe { Client::get().exchange(self.index) };
        arch::sync_lanes(self.lanes);
        // All lanes stop together: AMDGPU runs a lone lane's trap only after its wave has gone on.
        let is_lost = self.any(is_lost);
        Client::get().record(!is_lost);
        if is_lost {
            fatal!(
                "the host does not answer. Libomptarget serves only the last image that it loaded ",
                "with an RPC client: print from one image only, and link the others with -O1 or more",
            )
        }
    }
}

/// Calls `function` on the host with a copy of the `size` bytes at `data`.
///
/// # Safety
/// `data` points to `size` bytes, and `function` is the address of a suitable host function.
pub unsafe fn call_host(function: usize, data: *const u8, size: usize) -> u64 {
    Port::with(Opcode::CallHostFunction, |port| {
        // SAFETY: the caller's promise.
        unsafe { port.send_bytes(data, size, false) };
        port.send_word(function as u64);
        port.answer(0)
    })
}
