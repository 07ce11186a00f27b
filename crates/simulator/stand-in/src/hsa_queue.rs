//! HSA's signals and queues. A packet runs when its doorbell is rung.

use std::{
    array, ptr, slice,
    sync::atomic::{AtomicI64, AtomicPtr, AtomicU64, Ordering::SeqCst},
};

use crate::{
    device,
    hsa::Symbol,
    protocol::{Copying, Dispatch},
};

const KERNEL_DISPATCH: u8 = 2;
const EQUAL: u32 = 0;

/// libomptarget keeps a signal for as long as any operation uses it.
type Handle = Option<&'static Signal>;

#[derive(Default)]
pub struct Signal {
    value: AtomicI64,
    /// For a doorbell, its queue.
    queue: AtomicPtr<Queue>,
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

/// `hsa_kernel_dispatch_packet_t`. A barrier packet has five signals from its second word on.
#[repr(C, align(64))]
#[derive(Clone, Copy, Default)]
struct Packet {
    kind: u8,
    _header_and_setup: [u8; 3],
    threads: [u16; 3],
    grid: [u32; 3],
    private_bytes: u32,
    shared_bytes: u32,
    kernel: *const Symbol,
    arguments: *const u8,
    _reserved: u64,
    done: Handle,
}

impl Signal {
    fn complete(signal: Handle) {
        if let Some(signal) = signal {
            signal.value.fetch_sub(1, SeqCst);
        }
    }

    fn meets(&self, condition: u32, value: i64) -> Option<i64> {
        Some(self.value.load(SeqCst)).filter(|&now| (now == value) == (condition == EQUAL))
    }

    fn wait(&self, condition: u32, value: i64) -> i64 {
        loop {
            match self.meets(condition, value) {
                Some(now) => return now,
                None => device::pause(),
            }
        }
    }
}

fn wait_for_all(signals: &[Handle]) {
    for signal in signals.iter().flatten() {
        signal.wait(EQUAL, 0);
    }
}

/// # Safety
/// The packet must be filled in as HSA requires.
unsafe fn run(packet: &Packet) {
    let done = packet.done;
    if packet.kind != KERNEL_DISPATCH {
        // SAFETY: the caller's promise.
        wait_for_all(unsafe { &*ptr::from_ref(packet).byte_add(8).cast::<[Handle; 5]>() });
        return Signal::complete(done);
    }
    // SAFETY: the caller's promise; the kernel object is the address of its symbol.
    let (kernel, arguments) = unsafe {
        let kernel = &*packet.kernel;
        (kernel, slice::from_raw_parts(packet.arguments, kernel.size as usize))
    };
    let threads = packet.threads.map(u32::from);
    let teams = array::from_fn(|axis| packet.grid[axis].div_ceil(threads[axis].max(1)));
    let launch = Dispatch::new(kernel.address, teams, threads, packet.shared_bytes, arguments);
    let launch = Dispatch { stack_bytes: packet.private_bytes, ..launch };
    device::perform(launch.is_in_background, move || {
        launch.run();
        Signal::complete(done);
    });
}

driver! {
    fn hsa_amd_memory_async_copy(
        to: u64, _: u64, from: u64, _: u64, size: usize, count: u32, after: *const Handle, done: Handle,
    ) {
        let after: Vec<_> = (0..count as usize).map(|index| after.add(index).read()).collect();
        let must_wait = after.iter().flatten().any(|signal| signal.meets(EQUAL, 0).is_none());
        let copy = Copying::new(to, from, size);
        device::perform(must_wait, move || {
            wait_for_all(&after);
            copy.run();
            Signal::complete(done);
        })
    }

    fn hsa_signal_create(value: i64, _: u32, _: u64, out: *mut *mut Signal) {
        out.write(device::handle(Signal { value: value.into(), ..Signal::default() }))
    }
    fn hsa_amd_signal_create(value: i64, _: u32, _: u64, _: u64, out: *mut *mut Signal) -> u32 {
        hsa_signal_create(value, 0, 0, out)
    }
    fn hsa_signal_destroy(signal: Box<Signal>) { drop(signal) }
    fn hsa_signal_load_scacquire(signal: &Signal) -> i64 {
        signal.meets(EQUAL, 0).unwrap_or_else(|| { device::pause(); signal.value.load(SeqCst) })
    }
    fn hsa_signal_subtract_screlease(signal: &Signal, value: i64) { signal.value.fetch_sub(value, SeqCst); }
    fn hsa_signal_wait_scacquire(signal: &Signal, condition: u32, value: i64, _: u64, _: u32) -> i64 {
        signal.wait(condition, value)
    }
    fn hsa_amd_signal_async_handler(
        signal: &'static Signal, condition: u32, value: i64, handler: extern "C" fn(i64, u64) -> bool, data: u64,
    ) {
        let must_wait = signal.meets(condition, value).is_none();
        device::perform(must_wait, move || _ = handler(signal.wait(condition, value), data))
    }
    fn hsa_signal_store_screlease(signal: &Signal, value: i64) -> u32 { hsa_signal_store_relaxed(signal, value) }
    fn hsa_signal_store_relaxed(signal: &Signal, value: i64) {
        signal.value.store(value, SeqCst);
        if let Some(queue) = signal.queue.load(SeqCst).as_ref() {
            run(&*queue.packets.add(value as usize % queue.size as usize));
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
        (*queue).doorbell = device::handle(Signal { queue: queue.into(), ..Signal::default() });
        out.write(queue)
    }
    fn hsa_queue_load_read_index_scacquire(queue: &Queue) -> u64 { queue.read.load(SeqCst) }
    fn hsa_queue_add_write_index_relaxed(queue: &Queue, count: u64) -> u64 { queue.written.fetch_add(count, SeqCst) }
}

// Queues are destroyed only as the process exits.
constant!(0 => hsa_queue_destroy);
