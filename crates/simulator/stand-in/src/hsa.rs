//! HSA's agents, memory and code objects, as libomptarget uses them. The numbers are those of
//! `hsa.h` and `hsa_ext_amd.h`.

use std::{
    ffi::{c_char, c_void},
    slice,
};

use crate::{
    connection::device,
    device,
    protocol::{DEVICE_BYTES, Driver},
};

const ERROR: u32 = 0x1000;
const INVALID_ARGUMENT: u32 = 0x1001;
const OUT_OF_RESOURCES: u32 = 0x1008;
const INVALID_SYMBOL_NAME: u32 = 0x1013;

/// An agent's or a pool's handle is one of these in its low byte, and above that a device's number.
const HOST_AGENT: u8 = 1;
const DEVICE_AGENT: u8 = 2;

const HOST_POOL: u8 = 1;
const DEVICE_POOL: u8 = 2;
const SHARED_MEMORY_POOL: u8 = 3;

fn handle(kind: u8, device: u32) -> u64 {
    u64::from(device) << 8 | u64::from(kind)
}

fn device_of(handle: u64) -> u32 {
    (handle >> 8) as u32
}

/// What follows a kernel's own arguments in code objects of version 5 and later.
const IMPLICIT_ARGUMENT_BYTES: u64 = 256;

type Visitor = extern "C" fn(u64, *mut c_void) -> u32;

pub struct Symbol {
    is_kernel: bool,
    pub address: u64,
    pub size: u64,
}

constant!(0 =>
    hsa_init hsa_shut_down hsa_amd_agents_allow_access hsa_amd_memory_unlock
    hsa_amd_register_system_event_handler hsa_executable_destroy hsa_executable_freeze
);

constant!(ERROR =>
    hsa_code_object_deserialize hsa_code_object_destroy hsa_executable_create
    hsa_executable_iterate_symbols hsa_executable_load_code_object
);

/// The answer to a query, whose type depends on the question.
enum Info {
    Bytes(Vec<u8>),
    Unknown,
}

fn word(value: u32) -> Info {
    Info::Bytes(value.to_le_bytes().to_vec())
}

fn size(value: u64) -> Info {
    Info::Bytes(value.to_le_bytes().to_vec())
}

fn text(value: &str) -> Info {
    Info::Bytes([value.as_bytes(), &[0]].concat())
}

impl Info {
    /// # Safety
    /// `out` must have room for the answer.
    unsafe fn write(self, out: *mut u8) -> u32 {
        let Self::Bytes(bytes) = self else { return INVALID_ARGUMENT };
        // SAFETY: the caller's promise.
        unsafe { out.copy_from(bytes.as_ptr(), bytes.len()) };
        0
    }
}

fn agent_info(agent: u64, which: u32) -> Info {
    match which {
        0 | 0xA009 => text(&device().architecture), // name, product name
        1 => text("devicertl"),                     // vendor
        2 => word(1),                               // takes kernels
        6 => word(device().warp_size),              // wavefront size
        7 => Info::Bytes([1024u16.to_le_bytes(); 3].concat()), // work-group dimensions
        8 => word(1024),                            // work-group size
        9 => Info::Bytes([u32::MAX.to_le_bytes(); 3].concat()), // grid dimensions
        12 => word(128),                            // queues
        14 => word(1024),                           // packets in a queue
        17 => word((agent as u8 == DEVICE_AGENT).into()), // kind of device
        0xA000 => word(0x74a1),                     // the chip, which is odd unless it is an APU
        0xA002 => word(device().compute_units),
        0xA00A => word(device().threads_per_unit / device().warp_size),
        0xA011 => text("GPU-XX"),      // no UUID
        0xA016 => size(1_000_000_000), // clock frequency
        0xA114 => size(0),             // not an APU
        _ => Info::Unknown,
    }
}

fn pool_info(pool: u64, which: u32) -> Info {
    match (which, pool as u8) {
        (0, SHARED_MEMORY_POOL) => word(3), // the group segment
        (0, _) => word(0),                  // the global segment
        (1, HOST_POOL) => word(3),          // fine-grained, and holds kernel arguments
        (1, _) => word(4),                  // coarse-grained
        (2, SHARED_MEMORY_POOL) => size(64 << 10),
        (2, _) => size(DEVICE_BYTES),
        (5 | 15, _) => Info::Bytes(vec![1]), // may allocate, accessible to all
        (6 | 7, _) => size(4096),            // granule, alignment
        _ => Info::Unknown,
    }
}

fn symbol_info(symbol: &Symbol, which: u32) -> Info {
    match which {
        0 => word(symbol.is_kernel.into()),
        9 | 11 => word(symbol.size as u32),
        // The simulator knows the static shared and private sizes, so a packet holds only the rest.
        13 | 14 => word(0),
        // A dynamic stack, so that a packet says how much of one libomptarget would give.
        15 => Info::Bytes(vec![1]),
        21 => size(symbol.address),
        22 => size(std::ptr::from_ref(symbol) as u64),
        _ => Info::Unknown,
    }
}

fn visit(items: impl IntoIterator<Item = u64>, visitor: Visitor, data: *mut c_void) -> u32 {
    items.into_iter().map(|item| visitor(item, data)).find(|&status| status != 0).unwrap_or(0)
}

driver! {
    fn hsa_status_string(status: u32, out: *mut *const c_char) {
        let text = match status {
            OUT_OF_RESOURCES => c"the simulated device is out of memory",
            INVALID_SYMBOL_NAME => c"named symbol not found",
            _ => c"the simulator does not support this request",
        };
        out.write(text.as_ptr())
    }
    fn hsa_system_get_info(which: u32, out: *mut u16) -> u32 {
        // Only the major and minor version.
        if which < 2 { out.write(1); 0 } else { INVALID_ARGUMENT }
    }
    fn hsa_iterate_agents(visitor: Visitor, data: *mut c_void) -> u32 {
        let count = if device().driver == Driver::Hsa { device().devices } else { 0 };
        let devices = (0..count).map(|number| handle(DEVICE_AGENT, number));
        visit([HOST_AGENT.into()].into_iter().chain(devices), visitor, data)
    }
    fn hsa_agent_get_info(agent: u64, which: u32, out: *mut u8) -> u32 {
        agent_info(agent, which).write(out)
    }
    fn hsa_agent_iterate_isas(_: u64, visitor: Visitor, data: *mut c_void) -> u32 {
        visit(1..=device().targets.len() as u64, visitor, data)
    }
    fn hsa_isa_get_info_alt(isa: u64, which: u32, out: *mut u8) -> u32 {
        let name = format!("amdgcn-amd-amdhsa--{}", device().targets[isa as usize - 1]);
        if which == 0 { word(name.len() as u32 + 1) } else { text(&name) }.write(out)
    }

    fn hsa_amd_agent_iterate_memory_pools(agent: u64, visitor: Visitor, data: *mut c_void) -> u32 {
        let pools = if agent as u8 == HOST_AGENT { &[HOST_POOL][..] } else { &[DEVICE_POOL, SHARED_MEMORY_POOL] };
        visit(pools.iter().map(|&kind| handle(kind, device_of(agent))), visitor, data)
    }
    fn hsa_amd_memory_pool_get_info(pool: u64, which: u32, out: *mut u8) -> u32 {
        pool_info(pool, which).write(out)
    }
    fn hsa_amd_agent_memory_pool_get_info(_: u64, _: u64, _: u32, access: *mut u32) { access.write(1) }
    fn hsa_amd_memory_pool_allocate(pool: u64, size: usize, _: u32, out: *mut u64) -> u32 {
        device::allocate(device_of(pool), size, pool as u8 == HOST_POOL).map_or(OUT_OF_RESOURCES, |address| {
            out.write(address);
            0
        })
    }
    fn hsa_amd_memory_pool_free(address: u64) { device::free(address) }
    fn hsa_amd_memory_lock(host: u64, _: usize, _: u64, _: u32, out: *mut u64) { out.write(host) }
    // The second field says that the pointer is of no kind that HSA knows.
    fn hsa_amd_pointer_info(_: u64, info: *mut u32, _: u64, _: u64, _: u64) { info.add(1).write(0) }
    fn hsa_amd_memory_fill(to: u64, value: u32, count: usize) { device::fill(to, value, count) }
    fn hsa_memory_copy(to: u64, from: u64, size: usize) { device::copy(to, from, size) }

    fn hsa_code_object_reader_create_from_memory(image: *const u8, size: usize, out: *mut *mut Vec<u8>) {
        out.write(device::handle(slice::from_raw_parts(image, size).to_vec()))
    }
    fn hsa_code_object_reader_destroy(reader: *mut Vec<u8>) { drop(Box::from_raw(reader)) }
    fn hsa_executable_create_alt(_: u32, _: u32, _: u64, out: *mut *mut u64) { out.write(device::handle(0)) }
    fn hsa_executable_load_agent_code_object(module: &mut u64, agent: u64, image: *const Vec<u8>, _: u64, _: u64) {
        *module = device::load(device_of(agent), &*image)
    }
    fn hsa_executable_validate(_: u64, result: *mut u32) { result.write(0) }
    fn hsa_executable_get_symbol_by_name(module: &u64, name: *const c_char, _: u64, out: *mut *mut Symbol) -> u32 {
        let name = device::read_text(name);
        let kernel = name.strip_suffix(b".kd");
        device::find(*module, kernel.unwrap_or(name)).map_or(INVALID_SYMBOL_NAME, |(address, size)| {
            let is_kernel = kernel.is_some();
            let size = if is_kernel { size.next_multiple_of(8) + IMPLICIT_ARGUMENT_BYTES } else { size };
            out.write(device::handle(Symbol { is_kernel, address, size }));
            0
        })
    }
    fn hsa_executable_symbol_get_info(symbol: &Symbol, which: u32, out: *mut u8) -> u32 {
        symbol_info(symbol, which).write(out)
    }
}
