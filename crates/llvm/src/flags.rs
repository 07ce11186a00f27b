//! LLVM's process-wide state: its options and its pass timers. Only a worker process touches these.

use std::{
    collections::BTreeMap,
    ffi::{c_char, c_int, c_void},
    fs,
    path::Path,
    ptr,
};

use crate::{error::Error, strings};

#[repr(C)]
struct StringRef(*const c_char, usize);

// The C API's parser discards its errors, so that a misspelt option would do nothing in silence,
// and it has no way to flush the timers. These are LLVM 22's C++ functions, by their Itanium names.
unsafe extern "C" {
    #[link_name = "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamEPNS_3vfs10FileSystemES2_b"]
    fn parse_command_line_options(
        count: c_int,
        arguments: *const *const c_char,
        overview: StringRef,
        errors: *mut c_void,
        file_system: *mut c_void,
        environment_variable: *const c_char,
        long_options_use_double_dash: bool,
    ) -> bool;

    #[link_name = "_ZN4llvm4errsEv"]
    fn standard_error() -> *mut c_void;
}

/// Sets options for the rest of the process. LLVM explains a refusal on standard error.
pub fn set_flags(flags: &[impl AsRef<str>]) -> Result<(), Error> {
    let words = ["LLVM"].into_iter().chain(flags.iter().map(AsRef::as_ref));
    // Leaked, because LLVM may keep pointers into its arguments.
    let words: Vec<_> = words.map(|word| strings::c_string(word).into_raw().cast_const()).collect();
    // SAFETY: the declaration matches LLVM 22's, whose mangled name includes the parameter types.
    let accepted = unsafe {
        parse_command_line_options(
            words.len() as c_int,
            words.as_ptr(),
            StringRef(c"".as_ptr(), 0),
            standard_error(),
            ptr::null_mut(),
            ptr::null(),
            false,
        )
    };
    if accepted { Ok(()) } else { Err(Error::Flags) }
}

/// The wall-clock time of all runs of one pass or analysis, less that of the passes inside it.
#[derive(Debug, Clone, PartialEq)]
pub struct PassTime {
    pub name: String,
    pub seconds: f64,
}

/// Has LLVM time every pass from now on, with `log` as its scratch file.
pub fn start_timing(log: &Path) -> Result<(), Error> {
    set_flags(&["-time-passes".to_owned(), format!("-info-output-file={}", log.display())])
}

/// The passes since [`start_timing`], slowest first. The process cannot use LLVM afterwards.
pub fn finish_timing(log: &Path) -> Result<Vec<PassTime>, Error> {
    // SAFETY: the worker has dropped its contexts. Shutting down is what writes the timers out.
    unsafe { inkwell::support::shutdown_llvm() };
    let report =
        fs::read_to_string(log).map_err(|cause| Error::Read { path: log.into(), cause })?;
    Ok(pass_times(&report))
}

/// Reads rows such as `0.0100 ( 9.0%)   0.0123 ( 8.1%)  GVNPass #2`; wall time is the last column.
fn pass_times(report: &str) -> Vec<PassTime> {
    let mut totals = BTreeMap::<&str, f64>::new();
    let mut is_pass_table = false;
    for line in report.lines() {
        if let Some((columns, name)) = line.rsplit_once("%)") {
            let wall =
                columns.rsplit_once('(').and_then(|(left, _)| left.split_whitespace().last());
            let name = name.split(" #").next().unwrap_or(name).trim();
            if let Some(Ok(seconds)) = wall.map(str::parse::<f64>)
                && is_pass_table
                && name != "Total"
            {
                *totals.entry(name).or_default() += seconds;
            }
        } else if line.contains(char::is_alphabetic) && !line.contains("Time") {
            // The other tables break down passes that these already count.
            is_pass_table = line.contains("execution timing report");
        }
    }
    let mut times: Vec<_> =
        totals.into_iter().map(|(name, seconds)| PassTime { name: name.into(), seconds }).collect();
    times.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    times
}
