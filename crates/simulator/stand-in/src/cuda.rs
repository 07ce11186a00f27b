//! The part of CUDA's driver interface that libomptarget uses. The numbers are those of `cuda.h`.

use std::{
    cell::Cell,
    ffi::{c_char, c_void},
    slice,
};

use crate::{
    connection::device,
    cuda_stream::Stream,
    device,
    protocol::{DEVICE_BYTES, Dispatch, Driver},
};

const INVALID_VALUE: u32 = 1;
const OUT_OF_MEMORY: u32 = 2;
const NO_DEVICE: u32 = 100;
const NOT_FOUND: u32 = 500;
const NOT_SUPPORTED: u32 = 801;
const LIMIT_HEAP_SIZE: u32 = 2;

struct Kernel {
    id: u64,
    argument_bytes: usize,
}

thread_local! {
    /// The device of the thread's context. A context's handle is one more than that.
    static CURRENT: Cell<u32> = const { Cell::new(0) };
}

constant!(0 =>
    cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxSetFlags_v2
    cuFuncSetAttribute cuModuleUnload
);

constant!(NOT_SUPPORTED =>
    cuCtxEnablePeerAccess cuMemcpyPeerAsync cuMemAllocAsync cuMemFreeAsync
    cuMemsetD2D8Async cuMemsetD2D16Async cuMemsetD2D32Async cuOccupancyMaxPotentialBlockSize
    cuStreamAddCallback
);

/// The device's compute capability, if it is one of this driver's.
fn capability() -> Option<(u32, u32)> {
    let Driver::Cuda { major, minor } = device().driver else { return None };
    Some((major, minor))
}

fn attribute(which: u32) -> Option<u32> {
    Some(match which {
        1..=3 => 1024,                   // threads in a block: in all, along x, along y
        4 => 64,                         // along z
        5 => i32::MAX as u32,            // blocks along x
        6 | 7 => 65535,                  // along y, along z
        8 => 48 << 10,                   // shared memory in a block
        10 => device().warp_size,        // threads in a warp
        13 => 1_000_000,                 // clock in kHz
        16 => device().compute_units,    // multiprocessors
        39 => device().threads_per_unit, // threads in a multiprocessor
        75 => capability()?.0,
        76 => capability()?.1,
        _ => return None,
    })
}

fn give<T>(out: &mut T, value: Option<T>, failure: u32) -> u32 {
    value.map(|value| *out = value).map_or(failure, |()| 0)
}

/// The size of an ELF file, whose section and segment tables come after all else.
fn image_size(header: &[u8; 64]) -> usize {
    let field =
        |at: usize, size| header[at..at + size].iter().rfold(0, |n, &b| n << 8 | b as usize);
    let segments_end = field(32, 8) + field(54, 2) * field(56, 2);
    segments_end.max(field(40, 8) + field(58, 2) * field(60, 2))
}

driver! {
    fn cuInit(_: u32) -> u32 { if capability().is_some() { 0 } else { NO_DEVICE } }
    fn cuDriverGetVersion(out: *mut u32) { out.write(12090) }
    fn cuGetErrorString(status: u32, out: *mut *const c_char) {
        let text = match status {
            OUT_OF_MEMORY => c"the simulated device is out of memory",
            NOT_FOUND => c"named symbol not found",
            _ => c"the simulator does not support this request",
        };
        out.write(text.as_ptr())
    }

    fn cuDeviceGetCount(out: *mut u32) { out.write(device().devices) }
    fn cuDeviceGet(out: *mut u32, number: u32) { out.write(number) }
    fn cuDeviceCanAccessPeer(out: *mut u32, _: u32, _: u32) { out.write(0) }
    fn cuCtxSetCurrent(context: u64) { CURRENT.set(context.saturating_sub(1) as u32) }
    fn cuCtxGetDevice(out: *mut u32) { out.write(CURRENT.get()) }
    fn cuDeviceGetName(out: *mut c_void, _: u32, _: u32) {
        device::write_text(out, &format!("Simulated {}", device().architecture))
    }
    fn cuDeviceGetUuid(out: *mut [u8; 16], number: u32) {
        out.cast::<u8>().copy_from(format!("devicertl-sim-{number:02}").as_ptr(), 16)
    }
    fn cuDeviceTotalMem_v2(out: *mut u64, _: u32) { out.write(DEVICE_BYTES) }
    fn cuDeviceGetAttribute(out: &mut u32, which: u32, _: u32) -> u32 {
        give(out, attribute(which), INVALID_VALUE)
    }
    fn cuDevicePrimaryCtxGetState(_: u32, flags: *mut u32, active: *mut u32) {
        flags.write(0);
        active.write(0)
    }
    fn cuDevicePrimaryCtxRetain(out: *mut u64, number: u32) { out.write(u64::from(number) + 1) }
    fn cuCtxGetLimit(out: *mut u64, which: u32) {
        out.write(if which == LIMIT_HEAP_SIZE { device::heap_limit(CURRENT.get(), 0) } else { 1024 })
    }
    fn cuCtxSetLimit(which: u32, value: u64) {
        if which == LIMIT_HEAP_SIZE {
            device::heap_limit(CURRENT.get(), value);
        }
    }

    fn cuMemAlloc_v2(out: &mut u64, size: usize) -> u32 {
        give(out, device::allocate(CURRENT.get(), size, false), OUT_OF_MEMORY)
    }
    fn cuMemAllocHost_v2(out: &mut u64, size: usize) -> u32 {
        give(out, device::allocate(CURRENT.get(), size, true), OUT_OF_MEMORY)
    }
    fn cuMemAllocManaged(out: &mut u64, size: usize, _: u32) -> u32 { cuMemAllocHost_v2(out, size) }
    fn cuMemFree_v2(address: u64) { device::free(address) }
    fn cuMemFreeHost(address: u64) { device::free(address) }
    fn cuMemcpyDtoH_v2(to: u64, from: u64, size: usize) { device::copy(to, from, size) }
    fn cuMemcpyHtoD_v2(to: u64, from: u64, size: usize) { device::copy(to, from, size) }

    fn cuModuleLoadDataEx(out: *mut u64, image: *const u8, _: u32, _: u64, _: u64) {
        let is_elf = *image.cast::<[u8; 4]>() == *b"\x7fELF";
        let size = if is_elf { image_size(&*image.cast()) } else { 0 };
        out.write(device::load(CURRENT.get(), slice::from_raw_parts(image, size)))
    }
    fn cuModuleGetGlobal_v2(address: *mut u64, size: *mut u64, module: u64, name: *const c_char) -> u32 {
        device::find(module, device::read_text(name)).map_or(NOT_FOUND, |found| {
            address.write(found.0);
            size.write(found.1);
            0
        })
    }
    fn cuModuleGetFunction(out: &mut *mut Kernel, module: u64, name: *const c_char) -> u32 {
        let kernel = device::find(module, device::read_text(name))
            .map(|(id, size)| device::handle(Kernel { id, argument_bytes: size as usize }));
        give(out, kernel, NOT_FOUND)
    }
    fn cuFuncGetAttribute(out: *mut u32, which: u32, _: &Kernel) {
        const MAX_THREADS: u32 = 0;
        out.write(if which == MAX_THREADS { 1024 } else { 0 })
    }
    // libomptarget asks only to learn the arguments' size, so they count as one.
    fn cuFuncGetParamInfo(kernel: &Kernel, index: usize, offset: *mut usize, size: *mut usize) -> u32 {
        offset.write(0);
        size.write(kernel.argument_bytes);
        if index == 0 { 0 } else { INVALID_VALUE }
    }
    fn cuLaunchKernel(
        kernel: &Kernel, teams_x: u32, teams_y: u32, teams_z: u32, x: u32, y: u32, z: u32,
        shared: u32, stream: Option<&'static Stream>, _: u64, extra: *const *const u8,
    ) {
        // `extra` is: a tag, the arguments, a tag, their size.
        let arguments = match extra.is_null() || extra.add(1).read().is_null() {
            true => &[][..],
            false => slice::from_raw_parts(*extra.add(1), extra.add(3).read().cast::<usize>().read()),
        };
        let launch = Dispatch::new(kernel.id, [teams_x, teams_y, teams_z], [x, y, z], shared, arguments);
        Stream::push(stream, launch.is_in_background, || launch.run())
    }
}
