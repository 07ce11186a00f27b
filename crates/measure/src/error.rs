//! Why something cannot be measured.

use std::{io, path::PathBuf, process::ExitStatus};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Driver(#[from] driver::Error),
    #[error(transparent)]
    Toolchain(#[from] driver::ToolchainError),
    #[error(transparent)]
    Report(#[from] report::Error),
    #[error(transparent)]
    Simulator(#[from] simulator::Error),
    /// From `fs_err`, `tempfile` or `walkdir`, whose errors name the file.
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Shell(#[from] xshell::Error),
    #[error("cannot start the threads; lower --jobs: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(
        "{} is a folder with no runtime in it; give the output folder of `build-devicertl`",
        .0.display()
    )]
    NoRuntime(PathBuf),

    #[error("{} holds no C, C++ or Fortran source to measure", .0.display())]
    NoKernels(PathBuf),
    #[error("unknown kernel `{name}`; {help}")]
    UnknownKernel { name: String, help: String },
    #[error("--kernel and --variant leave no program to build")]
    NoPrograms,
    #[error("{} is not the JSON of a run of `bench`; give that, or a runtime folder", .0.display())]
    NotResults(PathBuf),
    #[error("{} was simulated at size {size}; add `--size {size}`", path.display())]
    OtherSize { path: PathBuf, size: String },
    #[error(
        "{} lacks the baseline of some chosen kernel or architecture; give the runtime folder",
        .0.display()
    )]
    PartialBaseline(PathBuf),

    #[error("{}: cannot read `{line}` in its opening comment", path.display())]
    CaseComment { path: PathBuf, line: String },
    #[error("{program}: {cause}")]
    InProgram { program: String, cause: Box<Error> },
    #[error("the program does not compile\n{0}")]
    Compile(driver::Error),
    #[error("the program does not link\n{0}")]
    Link(driver::Error),
    #[error("the program failed on the simulator ({status})\n{output}")]
    Failed { status: ExitStatus, output: String },
    #[error("as machine code, {0}")]
    AsMachineCode(Box<Error>),
    #[error("the program launched no kernel")]
    NoLaunch,
    #[error("no GPU here fits --arch:\n{0}")]
    NoGpu(String),
    #[error("{} is a second file with simulated figures; give one, with any from GPUs", .0.display())]
    SecondSimulation(PathBuf),
    #[error("{} is {kind}; give the JSON of `bench`, or a bundle's results", path.display())]
    OtherKind { path: PathBuf, kind: &'static str },

    #[error("a bundle needs the baseline's runtime folder, not {}", .0.display())]
    StoredBaselineInBundle(PathBuf),
    #[error("{} exists; give --bundle a new or empty folder", .0.display())]
    Occupied(PathBuf),
    #[error("{} is missing; give --offload-libs the folder that has it", .0.display())]
    NoOffloadLibrary(PathBuf),
    #[error("{} needs {name}, which this machine lacks", user.display())]
    NoLibrary { user: PathBuf, name: String },
    #[error(
        "the bundle would take {megabytes} MB, over its limit of {limit}; choose fewer \
         architectures, or give --offload-libs a libomptarget that needs no libLLVM"
    )]
    BundleTooLarge { megabytes: u64, limit: u64 },
}
