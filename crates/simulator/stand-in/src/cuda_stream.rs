//! CUDA's streams, and the operations that are ordered by them.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::device;

const NOT_READY: u32 = 600;

/// Counts of the operations that were pushed and that have ended. It is never freed.
#[derive(Default)]
pub struct Stream {
    pushed: AtomicU64,
    ended: AtomicU64,
}

impl Stream {
    /// Does some work after all earlier work. The caller waits only for its own, and only if told.
    pub fn push(
        stream: Option<&'static Self>,
        in_background: bool,
        work: impl FnOnce() + Send + 'static,
    ) {
        let Some(stream) = stream else { return work() };
        let earlier = stream.pushed.fetch_add(1, SeqCst);
        device::perform(in_background || stream.ended.load(SeqCst) < earlier, move || {
            stream.wait_for(earlier);
            work();
            stream.ended.fetch_add(1, SeqCst);
        });
    }

    fn wait_for(&self, count: u64) {
        while self.ended.load(SeqCst) < count {
            device::pause();
        }
    }
}

/// Waits for a stream's work, as a copy to or from pageable memory does on a real device too.
fn finish(stream: Option<&Stream>) {
    stream.inspect(|stream| stream.wait_for(stream.pushed.load(SeqCst)));
}

// Recording an event waits for its stream, so every event is complete.
constant!(0 => cuEventDestroy cuEventQuery cuEventSynchronize cuStreamDestroy_v2 cuStreamWaitEvent);

driver! {
    fn cuEventCreate(out: *mut u64, _: u32) { out.write(1) }
    fn cuEventRecord(_: u64, stream: Option<&Stream>) { finish(stream) }
    fn cuStreamCreate(out: *mut *mut Stream, _: u32) { out.write(device::handle(Stream::default())) }
    fn cuStreamSynchronize(stream: Option<&Stream>) { finish(stream) }
    fn cuStreamQuery(stream: Option<&Stream>) -> u32 {
        let is_busy = stream.is_some_and(|it| it.ended.load(SeqCst) < it.pushed.load(SeqCst));
        if is_busy { device::pause(); NOT_READY } else { 0 }
    }
    fn cuLaunchHostFunc(stream: Option<&'static Stream>, function: extern "C" fn(u64), data: u64) {
        Stream::push(stream, false, move || function(data))
    }
}

macro_rules! transfers {
    ($($name:ident($source:ty) => $transfer:path;)*) => {driver! {$(
        fn $name(to: u64, source: $source, count: usize, stream: Option<&Stream>) {
            finish(stream);
            $transfer(to, source, count)
        }
    )*}};
}

transfers! {
    cuMemcpyDtoDAsync_v2(u64) => device::copy;
    cuMemcpyDtoHAsync_v2(u64) => device::copy;
    cuMemcpyHtoDAsync_v2(u64) => device::copy;
    cuMemsetD8Async(u8) => device::fill;
    cuMemsetD16Async(u16) => device::fill;
    cuMemsetD32Async(u32) => device::fill;
}
