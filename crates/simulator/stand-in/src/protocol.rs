//! What the stand-in drivers and the simulator say to each other. Both compile this file.

use crate::wire::{messages, records};

/// The variable that names the simulator's socket.
pub const SOCKET_VARIABLE: &str = "DEVICERTL_SIMULATOR";

/// Where the program maps device memory: far from its heap, its libraries and any sanitizer's.
pub const ARENA_BASE: u64 = 0x2000_0000_0000;
pub const ARENA_BYTES: u64 = 1 << 40;

/// The memory that the device says it has, and the most that it hands out.
pub const DEVICE_BYTES: u64 = 16 << 30;

/// What fresh memory holds, so that reading it before writing it does not go unnoticed.
pub const GARBAGE: u8 = 0xa5;

/// The exit status of a program that the simulator stopped.
pub const FAULT_STATUS: u8 = 70;

messages! {
    /// What the program asks for. The reply is [`Reply::Done`], unless a comment names another.
    enum Request {
        /// [`Reply::Description`].
        Describe,
        /// [`Reply::Address`], or [`Reply::Refused`] if there is no room.
        Allocate { device: u32, bytes: u64, purpose: Purpose },
        Free { address: u64 },
        /// A copy is about to be made. [`Reply::Awaited`] asks for [`Request::Copied`] after it.
        Copy { copy: Copying },
        Copied { copy: Copying },
        /// A range is about to be filled.
        Fill { address: u64, bytes: u64 },
        /// [`Reply::Module`]. The host's `declare target` variables are unknown without preloading.
        Load { device: u32, image: Vec<u8>, variables: Option<Vec<Variable>> },
        /// [`Reply::Symbol`], or [`Reply::Refused`] if there is none.
        Find { module: u64, name: Vec<u8> },
        /// [`Reply::Output`], when the kernel has ended.
        Launch { dispatch: Dispatch },
        /// [`Reply::HeapLimit`], for NVPTX's heap. A size of 0 leaves the limit as it is.
        HeapLimit { device: u32, bytes: u64 },
    }

    enum Reply {
        Done,
        Awaited,
        Refused,
        /// The answer to any request after a fault: the program must print the output and exit.
        Stop { output: Vec<u8> },
        Description { device: Description },
        Address { address: u64 },
        Module { module: u64 },
        /// A variable's address and size, or a kernel's handle and the size of its arguments.
        Symbol { value: u64, bytes: u64 },
        /// What a kernel printed.
        Output { output: Vec<u8> },
        HeapLimit { bytes: u64 },
    }

    /// What an allocation is for.
    enum Purpose {
        /// Memory that the host goes on using.
        Pinned,
        /// libomptarget's own needs, such as a reduction's buffer.
        Runtime,
        /// `omp_target_alloc` and its like.
        Explicit,
        /// A `firstprivate` array, or all the small ones together.
        Private { name: Option<String> },
        Mapped { clause: Clause },
    }

    /// What a `map` clause sends when it makes a device copy.
    enum MapType {
        To,
        From,
        Alloc,
        /// It spans the mapped members of a structure, each of which has a type of its own.
        Members,
    }

    /// Which of the two drivers finds the device.
    enum Driver {
        Hsa,
        Cuda { major: u32, minor: u32 },
    }
}

records! {
    struct Message {
        process: u32,
        request: Request,
    }

    /// One execution of a `target` directive of any kind.
    struct Construct {
        /// Its number in its process, from 1.
        number: u64,
        /// `FILE:LINE`, or else its kernel's symbol.
        place: Option<String>,
    }

    struct Clause {
        construct: Construct,
        /// As the source spells it, with `-g`.
        name: Option<String>,
        map_type: MapType,
        host: u64,
        /// The bytes of the allocation that come before the copy.
        padding: u64,
    }

    /// A `declare target` variable on the host.
    struct Variable {
        name: String,
        address: u64,
        bytes: u64,
        /// Its value when the program started, if maps are checked.
        initial: Vec<u8>,
    }

    /// A pointer, by where it points.
    struct Named {
        name: String,
        address: u64,
    }

    struct Copying {
        to: u64,
        from: u64,
        bytes: u64,
        construct: Option<Construct>,
    }

    struct Description {
        architecture: String,
        /// The target ids that it suits.
        targets: Vec<String>,
        devices: u32,
        checks_maps: bool,
        driver: Driver,
        warp_size: u32,
        compute_units: u32,
        threads_per_unit: u32,
        /// The file that holds device memory.
        arena: String,
    }

    struct Dispatch {
        kernel: u64,
        teams: [u32; 3],
        threads: [u32; 3],
        dynamic_shared_bytes: u32,
        /// For each thread of an AMD kernel whose code cannot tell; else 0.
        stack_bytes: u32,
        /// Whether the host goes on in the meantime.
        is_in_background: bool,
        arguments: Vec<u8>,
        /// The number of its construct, or 0 for a kernel of libomptarget's own.
        construct: u64,
        /// Whether the program has `requires unified_shared_memory`.
        is_unified: bool,
        /// Those that it is given with no array section.
        pointers: Vec<Named>,
    }
}

#[test]
fn a_message_arrives_whole_or_not_at_all() {
    use crate::wire::{receive, send};

    let dispatch = Dispatch {
        kernel: 1 << 40,
        teams: [1, 2, 3],
        threads: [4, 5, u32::MAX],
        dynamic_shared_bytes: 7,
        stack_bytes: 0,
        is_in_background: true,
        arguments: vec![8, 9],
        construct: 10,
        is_unified: false,
        pointers: vec![Named { name: "p".into(), address: 11 }],
    };
    let (request, mut bytes) = (Request::Launch { dispatch }, Vec::new());
    send(&request, &mut bytes).unwrap();
    assert_eq!(receive::<Request>(&*bytes).unwrap(), request);
    assert!((0..bytes.len()).all(|length| receive::<Request>(&bytes[..length]).is_err()));
}
