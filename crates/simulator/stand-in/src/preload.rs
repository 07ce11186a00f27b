//! libomptarget's entry points. The program finds these first, and each calls the real one.

use std::{
    ffi::{CStr, c_char, c_void},
    io, mem, ptr, slice,
};

use crate::{
    clauses::{Item, Text},
    connection, construct, device,
    protocol::Variable,
    registry,
};

unsafe extern "C" {
    fn dl_iterate_phdr(
        visit: unsafe extern "C" fn(&Library, usize, &mut *const c_char) -> i32,
        found: &mut *const c_char,
    ) -> i32;
    fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// The start of `dl_phdr_info`.
#[repr(C)]
struct Library {
    _base: u64,
    path: *const c_char,
}

/// A function of libomptarget. `RTLD_NEXT` would miss it where a plug-in has brought it in.
fn real(name: &str) -> *mut c_void {
    const LAZY_NO_LOAD: i32 = 5;
    unsafe extern "C" fn visit(library: &Library, _: usize, found: &mut *const c_char) -> i32 {
        // SAFETY: the loader gives each library a path.
        let path = unsafe { CStr::from_ptr(library.path) }.to_bytes();
        let file = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        *found = library.path;
        file.starts_with(b"libomptarget.so").into()
    }
    let (mut path, symbol) = (ptr::null(), format!("{name}\0"));
    // SAFETY: both strings are terminated, and the library is loaded already.
    let function = unsafe {
        (dl_iterate_phdr(visit, &mut path) != 0)
            .then(|| dlsym(dlopen(path, LAZY_NO_LOAD), symbol.as_ptr().cast()))
    };
    let missing =
        || connection::fail(&format!("libomptarget's {name}"), &io::ErrorKind::NotFound.into());
    function.filter(|function| !function.is_null()).unwrap_or_else(missing)
}

/// Defines entry points, in whose bodies `$pass` calls libomptarget's with the same arguments.
///
/// They are sound for any caller that keeps to libomptarget's interface, as `driver!`'s are.
macro_rules! interposed {
    ($(fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)? = |$pass:ident| $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) $(-> $result)? {
            type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
            static REAL: std::sync::OnceLock<Function> = std::sync::OnceLock::new();
            // SAFETY: see the macro's notes. The real function has the same signature.
            unsafe {
                let find = || mem::transmute::<*mut c_void, Function>(real(stringify!($name)));
                let $pass = || REAL.get_or_init(find)($($parameter),*);
                $body
            }
        }
    )*};
}

/// `ident_t`.
#[repr(C)]
struct Location {
    _flags: [u32; 4],
    text: *const c_char,
}

/// The start of `KernelArgsTy`, whose arrays a data construct passes one by one.
#[repr(C)]
struct Arguments {
    _version: u32,
    count: u32,
    bases: *const u64,
    starts: *const u64,
    sizes: *const u64,
    flags: *const u64,
    names: *const *const c_char,
    mappers: *const u64,
}

impl Arguments {
    /// # Safety
    /// Each array must have `count` elements. The last two may be null.
    unsafe fn items(&self) -> Vec<Item> {
        // SAFETY: the caller's promise.
        let item = |index| unsafe {
            Item {
                base: *self.bases.add(index),
                start: *self.starts.add(index),
                bytes: *self.sizes.add(index),
                flags: *self.flags.add(index),
                text: if self.names.is_null() {
                    Text::NONE
                } else {
                    Text::new(*self.names.add(index))
                },
                has_mapper: !self.mappers.is_null() && *self.mappers.add(index) != 0,
            }
        };
        (0..self.count as usize).map(item).collect()
    }
}

/// `__tgt_bin_desc`.
#[repr(C)]
struct Binary {
    _images: [u64; 2],
    first: *const Entry,
    end: *const Entry,
}

/// `llvm::offloading::EntryTy`.
#[repr(C)]
struct Entry {
    _reserved: u64,
    _version_and_kind: [u16; 2],
    flags: u32,
    address: u64,
    name: *const c_char,
    bytes: u64,
    data: u64,
    _other_address: u64,
}

const REQUIRES: u32 = 0x10;
const UNIFIED_SHARED_MEMORY: u64 = 0x8;

impl Binary {
    /// # Safety
    /// The pointers must bound an array.
    unsafe fn entries(&self) -> &[Entry] {
        match self.first == self.end {
            true => &[],
            // SAFETY: the caller's promise.
            false => unsafe {
                slice::from_raw_parts(self.first, self.end.offset_from_unsigned(self.first))
            },
        }
    }
}

interposed! {
    fn __tgt_register_lib(binary: &Binary) = |pass| {
        let mut registry = registry::lock();
        registry.is_preloaded = true;
        for entry in binary.entries() {
            let name = || String::from_utf8_lossy(device::read_text(entry.name)).into_owned();
            match (entry.flags, entry.bytes) {
                (REQUIRES, _) => registry.is_unified |= entry.data & UNIFIED_SHARED_MEMORY != 0,
                (0, 0) => _ = registry.kernels.insert(entry.address, name()),
                (0, bytes) => {
                    let kept = if connection::device().checks_maps { bytes as usize } else { 0 };
                    let (address, initial) = (entry.address, slice::from_raw_parts(entry.address as _, kept).to_vec());
                    registry.variables.insert(address, Variable { name: name(), address, bytes, initial });
                }
                _ => {}
            }
        }
        drop(registry);
        pass()
    };
    // In a forked child it would run the parent's destructors on the device, and free its memory.
    fn __tgt_unregister_lib(binary: &Binary) = |pass| if !connection::is_cut_off() {
        pass();
        let mut registry = registry::lock();
        binary.entries().iter().for_each(|entry| _ = registry.variables.remove(&entry.address));
    };
    fn __tgt_target_kernel(
        location: Option<&Location>, device: i64, teams: i32, threads: i32, kernel: u64, arguments: &Arguments,
    ) -> i32 = |pass| {
        connection::refuse_if_cut_off();
        let items = arguments.items();
        let place = location.and_then(|it| Text::new(it.text).place(&items));
        let place = place.or_else(|| registry::lock().kernels.get(&kernel).cloned());
        construct::within(place, items, pass)
    };
    fn __tgt_push_mapper_component(
        list: u64, base: u64, start: u64, bytes: u64, flags: u64, name: *const c_char,
    ) = |pass| {
        construct::add_component(Item { base, start, bytes, flags, text: Text::new(name), has_mapper: false });
        pass()
    };
    fn omp_target_associate_ptr(host: u64, address: u64, bytes: u64, offset: u64, device: u32) -> i32 = |pass| {
        let status = pass();
        if status == 0 {
            registry::lock().associate(device, host..host + bytes, address);
        }
        status
    };
    fn omp_target_disassociate_ptr(host: u64, device: u32) -> i32 = |pass| {
        let status = pass();
        if status == 0 {
            registry::lock().disassociate(device, host);
        }
        status
    };
}

macro_rules! data_constructs {
    ($($name:ident($($more:ident: $type:ty),*) ends: $is_end:literal;)*) => {interposed! {$(
        fn $name(
            location: Option<&Location>, device: i64, count: u32, bases: *const u64, starts: *const u64,
            sizes: *const u64, flags: *const u64, names: *const *const c_char, mappers: *const u64,
            $($more: $type),*
        ) = |pass| {
            let items = Arguments { _version: 0, count, bases, starts, sizes, flags, names, mappers }.items();
            // A forked child's destructors may release what is its parent's.
            if $is_end && connection::is_cut_off() && !items.iter().any(Item::copies_back) {
                return;
            }
            connection::refuse_if_cut_off();
            construct::within(location.and_then(|it| Text::new(it.text).place(&items)), items, pass)
        };
    )*}};
}

// The further arguments of `nowait` are two lists of dependences.
data_constructs! {
    __tgt_target_data_begin_mapper() ends: false;
    __tgt_target_data_update_mapper() ends: false;
    __tgt_target_data_end_mapper() ends: true;
    __tgt_target_data_begin_nowait_mapper(a: u32, b: u64, c: u32, d: u64) ends: false;
    __tgt_target_data_update_nowait_mapper(a: u32, b: u64, c: u32, d: u64) ends: false;
    __tgt_target_data_end_nowait_mapper(a: u32, b: u64, c: u32, d: u64) ends: true;
}
