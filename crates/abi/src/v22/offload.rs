//! The container in which clang stores device code inside a host object or program: LLVM's
//! `OffloadBinary`. Every offset in it is checked, since the file may be damaged.

use core::iter;

/// The section that holds one container for each architecture.
pub const SECTION: &str = ".llvm.offloading";
pub const MAGIC: &[u8] = b"\x10\xff\x10\xad";
pub const VERSION: u32 = 1;

const HEADER_VERSION: usize = 4;
const HEADER_SIZE: usize = 8;
const HEADER_ENTRY: usize = 16;
const ENTRY_STRINGS: usize = 8;
const ENTRY_STRING_COUNT: usize = 16;
const ENTRY_IMAGE_OFFSET: usize = 24;
const ENTRY_IMAGE_SIZE: usize = 32;
/// The offsets of a key and of its value.
const STRING_PAIR_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    WrongMagic,
    /// It has this version, which is later than [`VERSION`].
    TooNew(u32),
    OutOfBounds,
}

#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    bytes: &'a [u8],
    entry: &'a [u8],
}

/// The containers of a section, up to and including the first error.
pub fn containers(mut section: &[u8]) -> impl Iterator<Item = Result<Container<'_>, Error>> {
    iter::from_fn(move || {
        // The linker may pad between containers.
        section = &section[section.iter().position(|&byte| byte != 0)?..];
        let container = Container::at_start_of(section);
        section = container.map_or(&[], |it| &section[it.bytes.len()..]);
        Some(container)
    })
}

impl<'a> Container<'a> {
    fn at_start_of(section: &'a [u8]) -> Result<Self, Error> {
        if !section.starts_with(MAGIC) {
            return Err(Error::WrongMagic);
        }
        let version = u32::from_le_bytes(array(section, HEADER_VERSION)?);
        if version > VERSION {
            return Err(Error::TooNew(version));
        }
        let bytes = part(section, 0, word(section, HEADER_SIZE)?)?;
        Ok(Self { bytes, entry: part(bytes, word(bytes, HEADER_ENTRY)?, ENTRY_IMAGE_SIZE + 8)? })
    }

    /// Bitcode, a device object or a linked image.
    pub fn image(self) -> Result<&'a [u8], Error> {
        part(self.bytes, word(self.entry, ENTRY_IMAGE_OFFSET)?, word(self.entry, ENTRY_IMAGE_SIZE)?)
    }

    /// The value of a key such as `arch` or `triple`.
    pub fn string(self, key: &str) -> Result<Option<&'a [u8]>, Error> {
        let length = word(self.entry, ENTRY_STRING_COUNT)?.saturating_mul(STRING_PAIR_BYTES);
        let pairs = part(self.bytes, word(self.entry, ENTRY_STRINGS)?, length)?;
        for pair in pairs.chunks(STRING_PAIR_BYTES) {
            if self.text(word(pair, 0)?)? == key.as_bytes() {
                return self.text(word(pair, 8)?).map(Some);
            }
        }
        Ok(None)
    }

    fn text(self, start: usize) -> Result<&'a [u8], Error> {
        let rest = self.bytes.get(start..).ok_or(Error::OutOfBounds)?;
        part(rest, 0, rest.iter().position(|&byte| byte == 0).ok_or(Error::OutOfBounds)?)
    }
}

fn part(bytes: &[u8], start: usize, length: usize) -> Result<&[u8], Error> {
    bytes.get(start..).and_then(|rest| rest.get(..length)).ok_or(Error::OutOfBounds)
}

fn array<const N: usize>(bytes: &[u8], start: usize) -> Result<[u8; N], Error> {
    part(bytes, start, N)?.try_into().map_err(|_| Error::OutOfBounds)
}

fn word(bytes: &[u8], start: usize) -> Result<usize, Error> {
    u64::from_le_bytes(array(bytes, start)?).try_into().map_err(|_| Error::OutOfBounds)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn container() -> Vec<u8> {
        let words: [u64; 10] = [105, 32, 40, 0, 72, 1, 101, 4, 88, 93];
        let words = words.map(u64::to_le_bytes).concat();
        [MAGIC, &VERSION.to_le_bytes(), &words, b"arch\0gfx1100\0code"].concat()
    }

    fn read(section: &[u8]) -> Result<Vec<[&[u8]; 2]>, Error> {
        let parts =
            containers(section).map(|it| Ok([it?.string("arch")?.unwrap_or(b""), it?.image()?]));
        parts.collect()
    }

    #[test]
    fn padded_containers_give_their_architectures_and_images() {
        let section = [container(), vec![0; 7], container()].concat();
        assert_eq!(read(&section), Ok(vec![[&b"gfx1100"[..], b"code"]; 2]));
    }

    #[test]
    fn a_short_or_damaged_container_is_an_error_or_stays_in_bounds() {
        let whole = container();
        for index in 1..whole.len() {
            assert!(read(&whole[..index]).is_err(), "{index}");
            for byte in [0, 1, 0x7f, 0xff] {
                let mut damaged = whole.clone();
                damaged[index] = byte;
                assert!(read(&damaged).map_or(true, |found| found.len() == 1));
            }
        }
        assert_eq!(read(&[MAGIC, &[2, 0, 0, 0]].concat()), Err(Error::TooNew(2)));
    }
}
