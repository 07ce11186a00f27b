//! Takes the place of `libcuda.so` and `libhsa-runtime64.so` in a simulated program.
//!
//! It passes libomptarget's requests to the `devicertl` process, which holds the device and LLVM.
//! Device memory is a file that both processes map. A launch from the main thread ends before its
//! call returns. One from another thread, such as a `nowait` region's, goes on in the background,
//! and so does any work that has to wait for it.
//!
//! It is also preloaded, to stand between the program and libomptarget. That is how it learns which
//! clause an allocation is for, which no driver is told.
#![allow(unsafe_code, non_snake_case)]

/// Defines driver functions. Each returns `$status`, or else 0 for success.
///
/// Their bodies are sound for any caller that keeps to the driver's documented interface: that
/// is what makes each pointer valid for what is read or written through it.
macro_rules! driver {
    ($(fn $name:ident($($parameter:tt: $type:ty),* $(,)?) $(-> $status:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> driver!(@type $($status)?) {
            #[allow(unused_unsafe)]
            // SAFETY: see the macro's notes.
            let result = unsafe { $body };
            driver!(@result result $($status)?)
        }
    )*};
    (@type) => { u32 };
    (@type $status:ty) => { $status };
    (@result $result:ident) => {{ let () = $result; 0 }};
    (@result $result:ident $status:ty) => { $result };
}

/// Defines driver functions that ignore their arguments, as C's calling convention allows.
macro_rules! constant {
    ($status:expr => $($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> u32 {
            $status
        }
    )*};
}

mod clauses;
mod connection;
mod construct;
mod cuda;
mod cuda_stream;
mod device;
mod hsa;
mod hsa_queue;
mod preload;
mod protocol;
mod registry;
mod wire;
