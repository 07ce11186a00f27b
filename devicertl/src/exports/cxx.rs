//! The C++ ABI, and what libstdc++'s headers call when something is wrong.
#![allow(non_snake_case, reason = "C++ names are mangled")]

use crate::fault::fatal;
use crate::libc::guard::Guard;
use crate::{allocator, arch};

// Clang's own headers define `new` and `delete`, except for over-aligned types.
exports! {
    fn __cxa_pure_virtual() { fatal!("a pure virtual function was called") }
    fn __cxa_deleted_virtual() { fatal!("a deleted virtual function was called") }
    fn __cxa_guard_acquire(guard: &Guard) -> i32 {
        arch::opaque_call();
        guard.claim().into()
    }
    fn __cxa_guard_release(guard: &Guard) { guard.finish() }

    /// `operator new(size_t, align_val_t)`
    fn _ZnwmSt11align_val_t(size: usize, alignment: usize) -> *mut u8 {
        // SAFETY: the allocator is a predefined one.
        let block = unsafe { allocator::allocate(size.max(1), alignment, allocator::DEFAULT) };
        if block.is_null() { fatal!("operator new ran out of memory") } else { block }
    }
    /// `operator new[](size_t, align_val_t)`
    fn _ZnamSt11align_val_t(size: usize, alignment: usize) -> *mut u8 {
        // SAFETY: `operator new` asks nothing of its caller.
        unsafe { _ZnwmSt11align_val_t(size, alignment) }
    }
    /// `operator delete(void *, align_val_t)`, and its array and sized forms.
    fn _ZdlPvSt11align_val_t(block: *mut u8, _alignment: usize) {
        // SAFETY: C++ asks for null or a block from the matching `new`.
        unsafe { allocator::release(block) }
    }
    fn _ZdaPvSt11align_val_t(block: *mut u8, _alignment: usize) {
        // SAFETY: C++ asks for null or a block from the matching `new`.
        unsafe { allocator::release(block) }
    }
    fn _ZdlPvmSt11align_val_t(block: *mut u8, _size: usize, _alignment: usize) {
        // SAFETY: C++ asks for null or a block from the matching `new`.
        unsafe { allocator::release(block) }
    }
    fn _ZdaPvmSt11align_val_t(block: *mut u8, _size: usize, _alignment: usize) {
        // SAFETY: C++ asks for null or a block from the matching `new`.
        unsafe { allocator::release(block) }
    }
}

/// A device has no exceptions. The message is fixed, so that a kernel which checks an index pays for no
/// more than a trap.
macro_rules! throws {
    ($($name:ident $parameters:tt $exception:literal,)*) => {$(
        #[cfg_attr(not(test), unsafe(no_mangle))]
        pub extern "C" fn $name $parameters {
            fatal!("std::", $exception, " was thrown, and a device cannot catch it")
        }
    )*};
}

throws! {
    _ZSt17__throw_bad_allocv() "bad_alloc",
    _ZSt28__throw_bad_array_new_lengthv() "bad_array_new_length",
    _ZSt16__throw_bad_castv() "bad_cast",
    _ZSt21__throw_bad_exceptionv() "bad_exception",
    _ZSt25__throw_bad_function_callv() "bad_function_call",
    _ZSt18__throw_bad_typeidv() "bad_typeid",
    _ZSt20__throw_domain_errorPKc(_: *const u8) "domain_error",
    _ZSt24__throw_invalid_argumentPKc(_: *const u8) "invalid_argument",
    _ZSt20__throw_length_errorPKc(_: *const u8) "length_error",
    _ZSt19__throw_logic_errorPKc(_: *const u8) "logic_error",
    _ZSt20__throw_out_of_rangePKc(_: *const u8) "out_of_range",
    _ZSt22__throw_overflow_errorPKc(_: *const u8) "overflow_error",
    _ZSt19__throw_range_errorPKc(_: *const u8) "range_error",
    _ZSt21__throw_runtime_errorPKc(_: *const u8) "runtime_error",
    _ZSt20__throw_system_errori(_: i32) "system_error",
    _ZSt23__throw_underflow_errorPKc(_: *const u8) "underflow_error",
}

exports! {
    /// `std::terminate`
    fn _ZSt9terminatev() { fatal!("std::terminate was called") }
    /// `std::__glibcxx_assert_fail`
    fn _ZSt21__glibcxx_assert_failPKciS0_S0_(file: *const u8, line: u32, function: *const u8, fact: *const u8) {
        // A terse library passes null. One path serves both, since on gfx1100 a trap before a call can
        // stop the back end.
        let [fact, file, function] = [fact, file, function].map(|it| if it.is_null() { c"?".as_ptr().cast() } else { it });
        // SAFETY: these are three C strings.
        unsafe { super::libc::__assert_fail(fact, file, line, function) }
    }
}
