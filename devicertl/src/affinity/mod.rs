//! The affinity format, which is one setting for the whole device, and its display.

mod format;

use core::cell::UnsafeCell;

use crate::console::{self, Stream};
use crate::fault::fatal;
use crate::team::{self, Team};
use crate::{arch, heap};

const DEFAULT_FORMAT: &[u8] = b"OMP: team %t of %T, level %L, thread %n of %N";

struct Setting {
    /// `None` until a format is set.
    length: Option<u8>,
    text: [u8; u8::MAX as usize],
}

struct DeviceSetting(UnsafeCell<Setting>);

// SAFETY: only `set_format` writes it, and its caller excludes the other threads.
unsafe impl Sync for DeviceSetting {}

static SETTING: DeviceSetting =
    DeviceSetting(UnsafeCell::new(Setting { length: None, text: [0; _] }));

/// # Safety
/// No other thread uses the format meanwhile. OpenMP asks that it be set outside parallel regions.
pub unsafe fn set_format(format: &[u8]) {
    let Ok(length) = u8::try_from(format.len()) else {
        fatal!("an affinity format may have at most 255 characters")
    };
    // SAFETY: the caller's promise.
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
    let level = team::level() as i32;
    let facts = format::Facts {
        team_num: arch::block_id() as i32,
        num_teams: arch::grid_size() as i32,
        nesting_level: level,
        thread_num: Team::current().thread_number() as i32,
        num_threads: Team::current().size() as i32,
        ancestor_tnum: Team::at_level(level - 1).map_or(-1, |team| team.thread_number() as i32),
        native_thread_id: arch::thread_id() as i32,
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
        console::print(Stream::Output, c"%s\n".as_ptr(), &[buffer.as_ptr() as u64]);
        heap::release(buffer.as_mut_ptr());
    }
}

fn current_format() -> &'static [u8] {
    // SAFETY: nothing sets the format while a routine reads it, as `set_format` was promised.
    let setting = unsafe { &*SETTING.0.get() };
    setting.length.map_or(DEFAULT_FORMAT, |length| &setting.text[..length.into()])
}

fn copy_start(source: &[u8], target: &mut [u8]) {
    target.iter_mut().zip(source).for_each(|(place, &byte)| *place = byte);
}
