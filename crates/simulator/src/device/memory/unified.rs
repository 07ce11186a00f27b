//! The host's own memory, as kernels see it under `requires unified_shared_memory`.
//!
//! A system call for each access would be slow, so pages are kept here between two exchanges. Only
//! the bytes that kernels wrote go back, since the host may be using those beside them.

use std::collections::BTreeMap;

use super::{
    address::{Action, value_of},
    process,
};
use crate::fault::{Fault, FaultKind, Outcome};

const PAGE: usize = 4096;

/// A process, and the start of a page in it.
type Key = (u32, u64);

#[derive(Default)]
pub struct UnifiedMemory {
    pages: Vec<Page>,
    indices: BTreeMap<Key, usize>,
    last: usize,
}

struct Page {
    key: Key,
    bytes: Box<[u8; PAGE]>,
    /// Which bytes have been written, once any has.
    written: Option<Box<[bool; PAGE]>>,
    /// Which words have had an atomic access. A kernel may be waiting for the host to change one.
    polled: [u64; PAGE / 8 / 64],
}

fn split(process: u32, address: u64) -> (Key, usize) {
    let offset = address as usize % PAGE;
    ((process, address - offset as u64), offset)
}

impl UnifiedMemory {
    #[inline]
    fn find(&mut self, key: Key) -> Option<&mut Page> {
        if self.pages.get(self.last)?.key != key {
            self.last = *self.indices.get(&key)?;
        }
        Some(&mut self.pages[self.last])
    }

    /// Makes sure that the host has a range of up to eight bytes, and allows the action there.
    pub fn check(&mut self, process: u32, address: u64, bytes: u64, action: Action) -> Outcome {
        let refuse = |kind, why| {
            Err(Fault::new(kind, format!("{action} of {bytes} bytes at {address:#x}, {why}")))
        };
        for address in [address, address.wrapping_add(bytes - 1)] {
            let (key, _) = split(process, address);
            if self.find(key).is_none() && !self.fetch(key)? {
                let why = if key.1 == 0 {
                    "which is a null pointer"
                } else {
                    "where the host has no memory"
                };
                return refuse(FaultKind::GlobalOutOfBounds, why);
            }
            let page = &mut self.pages[self.last];
            if action != Action::Read && page.written.is_none() {
                let mut byte = [0];
                if !(process::read(process, address, &mut byte)?
                    && process::write(process, &[(address, &byte)]))
                {
                    return refuse(FaultKind::ConstantWritten, "which the host may only read");
                }
                page.written = Some(Box::new([false; PAGE]));
            }
        }
        Ok(())
    }

    #[cold]
    fn fetch(&mut self, key: Key) -> Outcome<bool> {
        let mut bytes = Box::new([0; PAGE]);
        let exists = process::read(key.0, key.1, &mut *bytes)?;
        if exists {
            self.keep(Page { key, bytes, written: None, polled: Default::default() });
        }
        Ok(exists)
    }

    fn keep(&mut self, page: Page) {
        self.last = self.pages.len();
        self.indices.insert(page.key, self.last);
        self.pages.push(page);
    }

    /// The page of an address that has just been checked, and its offset there.
    #[inline]
    fn page(&mut self, process: u32, address: u64) -> (&mut Page, usize) {
        let (key, offset) = split(process, address);
        (self.find(key).expect("the address has been checked"), offset)
    }

    pub fn read(&mut self, process: u32, address: u64, bytes: u64) -> u64 {
        let (page, offset) = self.page(process, address);
        match page.bytes.get(offset..offset + bytes as usize) {
            Some(all) => value_of(all),
            None => (0..bytes).rfold(0, |all, i| all << 8 | self.read(process, address + i, 1)),
        }
    }

    pub fn write(&mut self, process: u32, address: u64, bytes: u64, value: u64) {
        let (page, offset) = self.page(process, address);
        let range = offset..offset + bytes as usize;
        if range.end > PAGE {
            return (0..bytes).for_each(|i| self.write(process, address + i, 1, value >> (8 * i)));
        }
        page.bytes[range.clone()].copy_from_slice(&value.to_le_bytes()[..bytes as usize]);
        page.written.as_mut().expect("the write has been checked")[range].fill(true);
    }

    pub fn note_poll(&mut self, process: u32, address: u64) {
        let (page, offset) = self.page(process, address);
        page.polled[offset / 8 / 64] |= 1 << (offset / 8 % 64);
    }

    pub fn is_polled(&self) -> bool {
        self.pages.iter().any(Page::is_polled)
    }

    /// Gives the host what kernels have written, and forgets all that was read.
    pub fn flush(&mut self) {
        self.take_pages();
    }

    /// The same while kernels run. Returns whether the host has changed a word that one polls.
    pub fn exchange(&mut self) -> Outcome<bool> {
        let mut has_changed = false;
        for old in self.take_pages().into_iter().filter(Page::is_polled) {
            if self.fetch(old.key)? {
                let new = &mut self.pages[self.last];
                new.polled = old.polled;
                let mut words = old.bytes.chunks(8).zip(new.bytes.chunks(8)).enumerate();
                has_changed |=
                    words.any(|(at, (a, b))| a != b && old.polled[at / 64] >> (at % 64) & 1 != 0);
            }
        }
        Ok(has_changed)
    }

    fn take_pages(&mut self) -> Vec<Page> {
        let pages = std::mem::take(self).pages;
        // A flag goes after the data that it announces.
        pages.iter().for_each(|page| page.write_back(false));
        pages.iter().filter(|page| page.is_polled()).for_each(|page| page.write_back(true));
        pages
    }
}

impl Page {
    fn is_polled(&self) -> bool {
        self.polled.iter().any(|&words| words != 0)
    }

    /// Writes back either the polled words or the others.
    fn write_back(&self, polled: bool) {
        let Some(mut due) = self.written.as_deref().copied() else { return };
        for (at, word) in due.chunks_mut(8).enumerate() {
            if (self.polled[at / 64] >> (at % 64) & 1 != 0) != polled {
                word.fill(false);
            }
        }
        let (mut parts, mut offset) = (Vec::new(), 0);
        for run in due.chunk_by(|a, b| a == b) {
            if run[0] {
                parts.push((self.key.1 + offset as u64, &self.bytes[offset..][..run.len()]));
            }
            offset += run.len();
        }
        // It fails only if the host has given the page up, and then nobody misses the bytes.
        process::write(self.key.0, &parts);
    }
}

#[test]
fn only_the_written_bytes_go_back_even_across_pages() {
    let (process, mut memory) = (std::process::id(), UnifiedMemory::default());
    let host = Vec::from_iter((0..3 * PAGE).map(|_| std::sync::atomic::AtomicU8::new(1)));
    let start = host.as_ptr() as u64;
    let address = (start + 8).next_multiple_of(PAGE as u64) - 2;
    let around = &host[(address - start) as usize - 1..][..6];
    memory.check(process, address, 4, Action::Write).unwrap();
    memory.write(process, address, 4, 0x0504_0302);
    assert_eq!(memory.read(process, address - 1, 6), 0x0105_0403_0201);
    around[5].store(9, std::sync::atomic::Ordering::SeqCst);
    memory.flush();
    let now = around.iter().map(|byte| byte.load(std::sync::atomic::Ordering::SeqCst));
    assert_eq!(Vec::from_iter(now), [1, 2, 3, 4, 5, 9]);
}
