//! What the stand-in drivers and the simulator say to each other. Both compile this file.

use std::io::{self, Read, Write};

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

/// The first word of a request. Each comment gives the other words and the bytes, then the reply's.
pub mod request {
    /// → warp size, compute units, threads in each; the architecture, a newline, the arena's file.
    pub const DESCRIBE: u64 = 0;
    /// Size, whether the host shares it → address.
    pub const ALLOCATE: u64 = 1;
    /// Address.
    pub const FREE: u64 = 2;
    /// Address, size: the range that a copy or a fill is about to touch.
    pub const CHECK: u64 = 3;
    /// The image → module.
    pub const LOAD: u64 = 4;
    /// Module; the name → address and size, or kernel and size of its arguments.
    pub const FIND: u64 = 5;
    /// Kernel, teams (3), threads (3), dynamic shared bytes, whether the host goes on in the
    /// meantime; the arguments → what the kernel printed. The reply comes when the kernel has ended.
    pub const LAUNCH: u64 = 6;
    /// The new size of NVPTX's heap, or 0 to leave it → its size.
    pub const HEAP: u64 = 7;
}

/// The first word of a reply.
pub mod reply {
    pub const DONE: u64 = 0;
    pub const REFUSED: u64 = 1;
    /// The program must print the bytes and exit.
    pub const STOP: u64 = 2;
}

const WORDS: usize = 10;

#[derive(Default)]
pub struct Message {
    pub words: [u64; WORDS],
    pub bytes: Vec<u8>,
}

impl Message {
    pub fn new(first_words: &[u64], bytes: impl Into<Vec<u8>>) -> Self {
        let mut words = [0; WORDS];
        words[..first_words.len()].copy_from_slice(first_words);
        Self { words, bytes: bytes.into() }
    }

    pub fn send(&self, mut stream: impl Write) -> io::Result<()> {
        let mut buffer = self.words.map(u64::to_le_bytes).as_flattened().to_vec();
        buffer.extend((self.bytes.len() as u64).to_le_bytes());
        buffer.extend(&self.bytes);
        stream.write_all(&buffer)
    }

    pub fn receive(mut stream: impl Read) -> io::Result<Self> {
        let mut header = [[0; 8]; WORDS + 1];
        stream.read_exact(header.as_flattened_mut())?;
        let [words @ .., length] = header.map(u64::from_le_bytes);
        let mut bytes = Vec::new();
        if stream.take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Self { words, bytes })
    }
}
