//! The container in which clang stores device images inside a host program.

use object::{LittleEndian, U32Bytes, U64Bytes, read::ReadRef};

use crate::Fault;

/// The section of a program that holds one container for each architecture.
pub const SECTION: &str = ".llvm.offloading";
pub const MAGIC: &[u8] = b"\x10\xff\x10\xad";
const VERSION: u64 = 1;
const MAX_IMAGES: usize = 256;

const HEADER_VERSION: u64 = 4;
const HEADER_SIZE: u64 = 8;
const HEADER_ENTRY: u64 = 16;
const ENTRY_IMAGE_OFFSET: u64 = 24;
const ENTRY_IMAGE_SIZE: u64 = 32;

/// The images in a run of containers.
pub fn images(mut section: &[u8]) -> Result<Vec<&[u8]>, Fault> {
    let mut images = Vec::new();
    // The linker may pad between containers.
    while let Some(start) = section.iter().position(|&byte| byte != 0) {
        section = &section[start..];
        if !section.starts_with(MAGIC) {
            return Err(Fault::damaged("offload container", "wrong magic number"));
        }
        let cut_short = |()| Fault::damaged("offload container", "an offset lies outside it");
        let version = section.read_at::<U32Bytes<LittleEndian>>(HEADER_VERSION);
        let found = version.map_err(cut_short)?.get(LittleEndian).into();
        if found > VERSION {
            return Err(Fault::TooNew {
                format: "the offload container",
                found,
                supported: VERSION,
            });
        }
        if images.len() == MAX_IMAGES {
            return Err(Fault::TooMany { what: "device images", limit: MAX_IMAGES });
        }
        let (image, size) = first_image(section).map_err(cut_short)?;
        images.push(image);
        section = &section[size..];
    }
    Ok(images)
}

/// The image of the first container, and that container's size.
fn first_image(section: &[u8]) -> Result<(&[u8], usize), ()> {
    let word = |bytes: &[u8], offset: u64| {
        bytes.read_at::<U64Bytes<LittleEndian>>(offset).map(|word| word.get(LittleEndian))
    };
    let container = section.read_bytes_at(0, word(section, HEADER_SIZE)?)?;
    let entry = container.read_bytes_at(word(container, HEADER_ENTRY)?, ENTRY_IMAGE_SIZE + 8)?;
    let (offset, size) = (word(entry, ENTRY_IMAGE_OFFSET)?, word(entry, ENTRY_IMAGE_SIZE)?);
    Ok((container.read_bytes_at(offset, size)?, container.len()))
}
