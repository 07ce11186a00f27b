//! The affinity format, which is one setting for the whole device, and its display.

mod format;

use core::cell::UnsafeCell;

use crate::abi::query;
use crate::console::{self, Stream};
use crate::fault::fatal;
use crate::{arch, heap};

const DEFAULT_FORMAT: &[u8] = b"OMP: team %t of %T, level %L, thread %n of %N";

struct Setting {
    /// `None` until a format is set.
    length: Option<u8>,
    text: [u8; u8::MAX as usize],
}

struct DeviceSetting(UnsafeCell<Setting>);

// SAFETY: OpenMP leaves the outcome open if the format is set inside a parallel region.
unsafe impl Sync for DeviceSetting {}

static SETTING: DeviceSetting =
    DeviceSetting(UnsafeCell::new(Setting { length: None, text: [0; _] }));

pub fn set_format(format: &[u8]) {
    let Ok(length) = u8::try_from(format.len()) else {
        fatal!("an affinity format may have at most 255 characters")
    };
    // SAFETY: see `DeviceSetting`.
    let setting = unsafe { &mut *SETTING.0.get() };
    setting.length = Some(length);
    copy_start(format, &mut setting.text);
}

/// Fills `buffer` with the start of the format, and returns the format's length.
pub fn get_format(buffer: &mut [u8]) -> usize {
    let format = current_format();
    copy_start(format, buffer);
    format.len()
}

/// Fills `buffer` with the start of the caller's description, and returns its whole length. An
/// empty `format` stands for the device's.
pub fn capture(buffer: &mut [u8], format: &[u8]) -> usize {
    let format = if format.is_empty() { current_format() } else { format };
    // SAFETY: queries ask nothing of their caller.
    let facts = unsafe {
        format::Facts {
            team_num: query::omp_get_team_num() as _,
            num_teams: query::omp_get_num_teams() as _,
            nesting_level: query::omp_get_level() as _,
            thread_num: query::omp_get_thread_num() as _,
            num_threads: query::omp_get_num_threads() as _,
            ancestor_tnum: query::omp_get_ancestor_thread_num(query::omp_get_level() as i32 - 1)
                as _,
            native_thread_id: arch::thread_id() as _,
        }
    };
    format::expand(format, &facts, buffer)
}

pub fn display(format: &[u8]) {
    let mut buffer: &mut [u8] = &mut [];
    // The first pass measures the line and the second writes it.
    loop {
        let length = capture(buffer, format);
        if length < buffer.len() {
            break;
        }
        // SAFETY: the heap returns null or that many bytes, which are zeroed here.
        buffer = unsafe {
            let block = heap::zeroed(1, length + 1, heap::allocate);
            if block.is_null() {
                fatal!("omp_display_affinity ran out of memory")
            }
            core::slice::from_raw_parts_mut(block, length + 1)
        };
    }
    // SAFETY: the buffer is a heap block whose last byte is a NUL.
    unsafe {
        console::print(Stream::Output, c"%s\n", &[buffer.as_ptr() as u64]);
        heap::release(buffer.as_mut_ptr());
    }
}

fn current_format() -> &'static [u8] {
    // SAFETY: see `DeviceSetting`.
    let setting = unsafe { &*SETTING.0.get() };
    setting.length.map_or(DEFAULT_FORMAT, |length| &setting.text[..length.into()])
}

fn copy_start(source: &[u8], target: &mut [u8]) {
    target.iter_mut().zip(source).for_each(|(place, &byte)| *place = byte);
}
