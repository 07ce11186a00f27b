//! The device's side of the sparse file that the stand-in drivers map into the program.
#![allow(unsafe_code, reason = "memory that another process shares has no safe wrapper")]

use std::{fs::File, io, marker::PhantomData, ops::Range, os::fd::AsRawFd, process};

use memmap2::MmapRaw;
use rustix::fs::{FallocateFlags, MemfdFlags, fallocate, memfd_create};

use crate::{
    lanes::Row,
    protocol::{ARENA_BASE, ARENA_BYTES},
};

/// The host may use the memory at any time, so it is reached only through raw pointers.
pub struct Arena {
    file: File,
    mapping: MmapRaw,
}

impl Arena {
    pub fn new() -> io::Result<Self> {
        let file = File::from(memfd_create("device", MemfdFlags::CLOEXEC)?);
        file.set_len(ARENA_BYTES)?;
        Ok(Self { mapping: MmapRaw::map_raw(&file)?, file })
    }

    /// The name by which another process opens the file.
    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", process::id(), self.file.as_raw_fd())
    }

    #[inline]
    fn pointer(&self, address: u64, bytes: u64) -> *mut u8 {
        let offset = address.wrapping_sub(ARENA_BASE);
        assert!(offset < ARENA_BYTES && bytes <= ARENA_BYTES - offset);
        self.mapping.as_mut_ptr().wrapping_add(offset as usize)
    }

    /// Reads up to eight bytes, all at once if they are an aligned word.
    #[inline]
    pub fn read(&self, address: u64, bytes: u64) -> u64 {
        let at = self.pointer(address, bytes);
        // SAFETY: `pointer` checked the range, and the guards check the alignment.
        unsafe {
            match bytes {
                4 if address.is_multiple_of(4) => at.cast::<u32>().read_volatile().into(),
                8 if address.is_multiple_of(8) => at.cast::<u64>().read_volatile(),
                _ => (0..bytes as usize)
                    .rfold(0, |value, i| value << 8 | u64::from(at.add(i).read_volatile())),
            }
        }
    }

    #[inline]
    pub fn write(&self, address: u64, bytes: u64, value: u64) {
        let at = self.pointer(address, bytes);
        // SAFETY: `pointer` checked the range, and the guards check the alignment.
        unsafe {
            match bytes {
                4 if address.is_multiple_of(4) => at.cast::<u32>().write_volatile(value as u32),
                8 if address.is_multiple_of(8) => at.cast::<u64>().write_volatile(value),
                _ => (0..bytes as usize)
                    .for_each(|i| at.add(i).write_volatile(value.to_le_bytes()[i])),
            }
        }
    }

    pub fn region(&self, start: u64, bytes: u64) -> Region<'_> {
        Region { pointer: self.pointer(start, bytes), start, bytes, arena: PhantomData }
    }

    pub fn read_all(&self, address: u64, bytes: &mut [u8]) {
        let at = self.pointer(address, bytes.len() as u64);
        // SAFETY: `pointer` checked the range, and no slice points into the mapping.
        unsafe { at.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) }
    }

    pub fn write_all(&self, address: u64, bytes: &[u8]) {
        let at = self.pointer(address, bytes.len() as u64);
        // SAFETY: `pointer` checked the range, and no slice points into the mapping.
        unsafe { at.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    pub fn fill(&self, address: u64, bytes: u64, value: u8) {
        // SAFETY: `pointer` checked the range.
        unsafe { self.pointer(address, bytes).write_bytes(value, bytes as usize) }
    }

    /// Gives the whole pages of a range back to the system.
    pub fn discard(&self, range: Range<u64>) {
        const PAGE: u64 = 4096;
        let (first, end) = (range.start.next_multiple_of(PAGE), range.end / PAGE * PAGE);
        if let Some(bytes @ 1..) = end.checked_sub(first) {
            let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            // No address is handed out twice, so a failure only wastes memory.
            _ = fallocate(&self.file, hole, first - ARENA_BASE, bytes);
        }
    }
}

/// A range of the arena that the host leaves alone while kernels run.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pointer: *mut u8,
    start: u64,
    bytes: u64,
    arena: PhantomData<&'a Arena>,
}

impl Region<'_> {
    pub fn range(self) -> Range<u64> {
        self.start..self.start + self.bytes
    }

    /// Where some values lie, if they all lie inside.
    #[inline]
    fn place<T>(self, address: u64, count: usize) -> Option<*mut T> {
        let offset = address.wrapping_sub(self.start);
        let starts = (self.bytes + 1).saturating_sub((count * size_of::<T>()) as u64);
        (offset < starts).then(|| self.pointer.wrapping_add(offset as usize).cast())
    }

    /// Reads one value for each lane of a row, from consecutive addresses.
    #[inline]
    pub fn read<T: Word>(self, address: u64, to: &Row) -> Option<()> {
        let first = self.place::<T>(address, to.len())?;
        for (index, to) in to.iter().enumerate() {
            // SAFETY: `place` keeps to a range that `Arena::region` checked, and any bits are a word.
            to.set(unsafe { first.add(index).read_unaligned() }.into());
        }
        Some(())
    }

    /// The reverse. It sets bits in `changes` if it writes any value that was not there.
    #[inline]
    pub fn write<T: Word>(self, address: u64, from: &Row, changes: &mut u64) -> Option<()> {
        let first = self.place::<T>(address, from.len())?;
        *changes |= from.iter().enumerate().fold(0, |changes, (index, from)| {
            let (at, value) = (first.wrapping_add(index), from.get());
            // SAFETY: `place` keeps to a range that `Arena::region` checked, and any bits are a word.
            unsafe {
                let old = at.read_unaligned().into();
                at.write_unaligned(T::truncate(value));
                changes | old ^ value
            }
        });
        Some(())
    }
}

/// An unsigned integer.
pub trait Word: Into<u64> {
    fn truncate(value: u64) -> Self;
}

impl Word for u32 {
    fn truncate(value: u64) -> Self {
        value as Self
    }
}

impl Word for u64 {
    fn truncate(value: u64) -> Self {
        value
    }
}
