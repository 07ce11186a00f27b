//! Why a link is refused.

use std::{path::PathBuf, process::ExitStatus};

use targets::{Arch, Family};

use super::{
    names::{MAX_LISTED, readable},
    undefined::Undefined,
};

/// How many symbols, and how many users of each, a message lists.

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(
        "{name} was built for {found}, but this link is for {wanted}; compile it again with \
         --offload-arch={wanted}"
    )]
    WrongArch { name: String, found: String, wanted: String },
    #[error(
        "{name} is not device code for {arch}: it was built for {found}; link host objects with \
         `devicertl cc`, or compile with --offload-arch={arch} --offload-device-only -emit-llvm"
    )]
    NotDeviceCode { name: String, found: String, arch: Arch },
    #[error("{name} is machine code, which has no IR or assembly to show; use `--emit object`")]
    MachineCode { name: String },
    #[error("cannot find -l{name} for {family}; name its folder with `-Xoffload-linker -LFOLDER`")]
    NoLibrary { name: String, family: Family },
    #[error("the program calls the vendor's math functions, and {0}")]
    NoMathLibrary(&'static str),
    #[error("cannot read {name}: {cause}; build it again")]
    Damaged { name: String, cause: String },
    #[error("{} is not a regular file; give bitcode, IR text, an object or an archive", .0.display())]
    NotAFile(PathBuf),
    #[error("{} is larger than the limit of 2 GiB for one input", .0.display())]
    TooLarge(PathBuf),
    #[error("{0}")]
    Undefined(Box<Undefined>),
    #[error("{arch} is not supported: {reason}")]
    Unsupported { arch: Arch, reason: &'static str },
    #[error(
        "{name} is machine code for {arch} with its own copy of the runtime, so OpenMP in `{}` would \
         use a copy that no kernel has set up; compile {name} again with `devicertl cc` or \
         -foffload-lto",
        readable(function)
    )]
    PrivateRuntime { name: String, arch: String, function: String },
    #[error(
        "{} passes values between lanes, as a reduction does, and on {arch} that needs waves of 32; \
         leave out -mwavefrontsize64",
        places(std::slice::from_ref(function))
    )]
    WideWaves { arch: Arch, function: String },
    #[error("{0}")]
    Crash(Box<Crash>),
    #[error("{0}, over the limit of `link.max-integer-bits`; raise that, or set it to 0 for none")]
    WideInteger(String),
    /// Constructs that the compiler gets wrong, each with a way round.
    #[error("{}", .0.join("\n"))]
    Refused(Vec<String>),
    #[error(
        "the device link has no `{0}`; pass --offload-arch to clang, and do not run this hook by hand"
    )]
    MissingArgument(&'static str),
    #[error(transparent)]
    UnknownArch(#[from] targets::UnknownName),
    #[error(
        "cannot use the hook's settings in {}: {cause}; write them again with `devicertl cc --write-config`",
        path.display()
    )]
    BadHook { path: PathBuf, cause: String },
}

/// A failure inside LLVM, narrowed down as far as it would go.
#[derive(Debug, thiserror::Error)]
#[error(
    "LLVM stopped in the `link` stage for {arch} ({status}), on {}\n{output}{}\
     this is a fault of LLVM, unless `link.passes` or `link.llvm-args` caused it; another \
     `link.opt-level`, or a change to the kernel, may avoid it\nto reproduce it, run: {command}",
    places(kernels),
    if output.is_empty() { "" } else { "\n" }
)]
pub struct Crash {
    pub arch: Arch,
    pub status: ExitStatus,
    pub output: String,
    /// Those that it takes to make it fail.
    pub kernels: Vec<String>,
    pub command: String,
}

fn places(kernels: &[String]) -> String {
    let place = |symbol: &String| match abi::kernel_name::origin(symbol) {
        Some((function, line)) => {
            format!("the kernel at line {line} in `{}` ({symbol})", readable(function))
        }
        None => format!("the kernel `{}`", readable(symbol)),
    };
    let named = Vec::from_iter(kernels.iter().take(MAX_LISTED).map(place)).join(" and ");
    match kernels.len() {
        0 => "code outside the kernels".into(),
        1..=MAX_LISTED => named,
        count => format!("{named} and {} more", count - MAX_LISTED),
    }
}
