//! Which architectures a host object carries device code for.

use std::collections::BTreeSet;

use object::{LittleEndian, Object, ObjectSection, ReadRef, U64Bytes};

use crate::link::{
    LinkError,
    inputs::{Member, damaged},
};

const SECTION: &str = ".llvm.offloading";
/// The magic number and version 1 of LLVM's `OffloadBinary`.
const HEADER: &[u8] = b"\x10\xff\x10\xad\x01\0\0\0";

const HEADER_SIZE: u64 = 8;
const HEADER_ENTRY: u64 = 16;
const ENTRY_STRINGS: u64 = 8;
const ENTRY_STRING_COUNT: u64 = 16;

/// A target without its features, as in `gfx90a:xnack+`; `None` for code that suits any.
pub(super) fn processor(target: &str) -> Option<String> {
    target.split(':').next().filter(|name| !["", "generic"].contains(name)).map(String::from)
}

/// Empty for what is no ELF object, such as a linker script: judging that is up to the linker.
pub(super) fn architectures(member: &Member) -> Result<BTreeSet<String>, LinkError> {
    let mut found = BTreeSet::new();
    let Ok(elf) = object::File::parse(&*member.bytes) else { return Ok(found) };
    if elf.kind() != object::ObjectKind::Relocatable {
        return Ok(found);
    }
    for section in elf.sections().filter(|it| it.name().is_ok_and(|it| it.starts_with(SECTION))) {
        let mut rest = section.data().map_err(|cause| damaged(&member.name, cause))?;
        // A relocatable link joins the containers, with padding.
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            let (target, size) = first_target(&rest[start..]).map_err(|()| {
                damaged(&member.name, "its device code is damaged, or not from clang 22")
            })?;
            found.extend(processor(&target));
            rest = &rest[start + size..];
        }
    }
    Ok(found)
}

/// The `arch` string of the first container, and that container's size.
fn first_target(bytes: &[u8]) -> Result<(String, usize), ()> {
    let word = |base: u64, offset: u64| {
        let word = bytes.read_at::<U64Bytes<LittleEndian>>(base.checked_add(offset).ok_or(())?)?;
        Ok(word.get(LittleEndian))
    };
    let container = bytes.read_bytes_at(0, word(0, HEADER_SIZE)?)?;
    if !container.starts_with(HEADER) {
        return Err(());
    }
    let text = |start| container.read_bytes_at_until(start..container.len() as u64, 0);
    let entry = word(0, HEADER_ENTRY)?;
    let pairs = word(entry, ENTRY_STRINGS)?;
    for index in 0..word(entry, ENTRY_STRING_COUNT)? {
        if text(word(pairs, 16 * index)?)? == b"arch" {
            let arch = text(word(pairs, 16 * index + 8)?)?;
            return Ok((String::from_utf8_lossy(arch).into_owned(), container.len()));
        }
    }
    Ok((String::new(), container.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn container() -> Vec<u8> {
        let words: [u64; 10] = [101, 32, 40, 0, 72, 1, 0, 0, 88, 93];
        let words = words.iter().flat_map(|word| word.to_le_bytes());
        HEADER.iter().copied().chain(words).chain(*b"arch\0gfx1100\0").collect()
    }

    #[test]
    fn reads_the_architecture_and_survives_every_damaged_byte() {
        let whole = container();
        assert_eq!(first_target(&whole), Ok(("gfx1100".to_owned(), whole.len())));
        for index in 0..whole.len() {
            assert_eq!(first_target(&whole[..index]), Err(()));
            for byte in [0, 1, 0x7f, 0xff] {
                let mut damaged = whole.clone();
                damaged[index] = byte;
                assert!(first_target(&damaged).map_or(true, |(_, size)| size <= whole.len()));
            }
        }
    }
}
