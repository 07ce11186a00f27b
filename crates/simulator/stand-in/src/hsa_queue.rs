//! HSA's signals and queues. A packet runs when its doorbell is rung.

use std::{
    array, ptr, slice,
    sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst},
    thread,
};

use crate::{device, hsa::Symbol};

const KERNEL_DISPATCH: u8 = 2;

#[derive(Default)]
pub struct Signal {
    value: AtomicI64,
    /// For a doorbell, its queue.
    queue: Option<*const Queue>,
}

/// `hsa_queue_t`, then what only the driver sees.
#[repr(C)]
struct Queue {
    kind_and_features: [u32; 2],
    packets: *const Packet,
    doorbell: *mut Signal,
    size: u32,
    id: u64,
    written: AtomicU64,
    read: AtomicU64,
}

/// `hsa_kernel_dispatch_packet_t`. A barrier packet has the same first and last field.
#[repr(C, align(64))]
#[derive(Clone, Copy, Default)]
struct Packet {
    kind: u8,
    _header_and_setup: [u8; 3],
    threads: [u16; 3],
    grid: [u32; 3],
    _private_bytes: u32,
    shared_bytes: u32,
    kernel: *const Symbol,
    arguments: *const u8,
    _reserved: u64,
    done: *const Signal,
}

impl Signal {
    pub fn complete(signal: Option<&Self>) {
        if let Some(signal) = signal {
            signal.value.fetch_sub(1, SeqCst);
        }
    }

    fn wait(&self, condition: u32, value: i64) -> i64 {
        const EQUAL: u32 = 0;
        loop {
            let now = self.value.load(SeqCst);
            if (now == value) == (condition == EQUAL) {
                return now;
            }
            thread::yield_now();
        }
    }
}

/// # Safety
/// The packet must be filled in as HSA requires.
unsafe fn run(packet: Packet) {
    // A barrier packet has nothing to wait for: all earlier work has ended.
    if packet.kind == KERNEL_DISPATCH {
        // SAFETY: the caller's promise; the kernel object is the address of its symbol.
        let (kernel, arguments) = unsafe {
            let kernel = &*packet.kernel;
            (kernel, slice::from_raw_parts(packet.arguments, kernel.size as usize))
        };
        let threads = packet.threads.map(u32::from);
        let teams = array::from_fn(|axis| packet.grid[axis].div_ceil(threads[axis].max(1)));
        device::launch(kernel.address, teams, threads, packet.shared_bytes, arguments);
    }
    // SAFETY: the caller's promise.
    Signal::complete(unsafe { packet.done.as_ref() });
}

driver! {
    fn hsa_signal_create(value: i64, _: u32, _: u64, out: *mut *mut Signal) {
        out.write(device::handle(Signal { value: value.into(), queue: None }))
    }
    fn hsa_amd_signal_create(value: i64, _: u32, _: u64, _: u64, out: *mut *mut Signal) -> u32 {
        hsa_signal_create(value, 0, 0, out)
    }
    fn hsa_signal_destroy(signal: Box<Signal>) { drop(signal) }
    fn hsa_signal_load_scacquire(signal: &Signal) -> i64 { signal.value.load(SeqCst) }
    fn hsa_signal_subtract_screlease(signal: &Signal, value: i64) { signal.value.fetch_sub(value, SeqCst); }
    fn hsa_signal_wait_scacquire(signal: &Signal, condition: u32, value: i64, _: u64, _: u32) -> i64 {
        signal.wait(condition, value)
    }
    fn hsa_amd_signal_async_handler(
        signal: &Signal, condition: u32, value: i64, handler: extern "C" fn(i64, u64) -> bool, data: u64,
    ) {
        handler(signal.wait(condition, value), data);
    }
    fn hsa_signal_store_screlease(signal: &Signal, value: i64) -> u32 { hsa_signal_store_relaxed(signal, value) }
    fn hsa_signal_store_relaxed(signal: &Signal, value: i64) {
        signal.value.store(value, SeqCst);
        if let Some(queue) = signal.queue {
            let queue = &*queue;
            run(queue.packets.add(value as usize % queue.size as usize).read());
            queue.read.fetch_add(1, SeqCst);
        }
    }

    fn hsa_queue_create(_: u64, size: u32, _: u32, _: u64, _: u64, _: u32, _: u32, out: *mut *mut Queue) {
        let queue = device::handle(Queue {
            kind_and_features: [0, 1],
            packets: vec![Packet::default(); size as usize].leak().as_mut_ptr(),
            doorbell: ptr::null_mut(),
            size,
            id: 0,
            written: 0.into(),
            read: 0.into(),
        });
        (*queue).doorbell = device::handle(Signal { queue: Some(queue), ..Signal::default() });
        out.write(queue)
    }
    fn hsa_queue_load_read_index_scacquire(queue: &Queue) -> u64 { queue.read.load(SeqCst) }
    fn hsa_queue_add_write_index_relaxed(queue: &Queue, count: u64) -> u64 { queue.written.fetch_add(count, SeqCst) }
}

// Queues are destroyed only as the process exits.
constant!(0 => hsa_queue_destroy);
