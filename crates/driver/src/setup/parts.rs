//! What `setup` can install, and the packages that each part is made of.

use std::{collections::BTreeSet, path::Path};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Clang,
    Flang,
    Cuda,
    Rocm,
    /// All of these, and what else the project's tests need.
    Tests,
}

/// A vendor's files, from conda-forge, in a folder of the tool's home.
pub struct Kit {
    part: Part,
    pub folder: &'static str,
    pub specs: &'static [&'static str],
    pub with_dependencies: bool,
    /// The folder counts as installed when it has these.
    files: &'static [&'static str],
}

const KITS: &[Kit] = &[
    Kit {
        part: Part::Cuda,
        folder: "cuda",
        // The newest release that clang 22 knows.
        specs: &[
            "cuda-nvcc-tools=12.9",
            "cuda-nvvm-tools=12.9",
            "cuda-cuobjdump=12.9",
            "cuda-nvdisasm=12.9",
            "cuda-cudart-dev=12.9",
        ],
        with_dependencies: true,
        files: &[
            "bin/ptxas",
            "bin/nvlink",
            "bin/cuobjdump",
            "bin/nvdisasm",
            "include/cuda.h",
            "nvvm/libdevice/libdevice.10.bc",
        ],
    },
    Kit {
        part: Part::Rocm,
        folder: "rocm",
        specs: &["rocm-device-libs=6.4"],
        // Bitcode runs nothing, but the package depends on a whole LLVM.
        with_dependencies: false,
        files: &["lib/amdgcn/bitcode/ocml.bc", "lib/amdgcn/bitcode/ockl.bc"],
    },
];

const DEBIAN_PACKAGES: &[(Part, &[&str])] = &[
    (
        Part::Clang,
        &[
            "clang-22",
            "clang-tools-22",
            "lld-22",
            "llvm-22",
            "libomp-22-dev",
            "liboffload-22",
            "liboffload-22-dev",
        ],
    ),
    (Part::Flang, &["flang-22"]),
    // llvm-22-tools has FileCheck; the last two are for the lints of .ci/run.
    (
        Part::Tests,
        &["llvm-22-tools", "cmake", "make", "git", "shellcheck", "xz-utils", "python3-venv"],
    ),
];

impl Part {
    fn is_among(self, asked: &[Part]) -> bool {
        asked.contains(&self) || asked.contains(&Part::Tests)
    }
}

impl Kit {
    pub fn is_whole(&self, home: &Path) -> bool {
        self.files.iter().all(|file| home.join(self.folder).join(file).is_file())
    }
}

pub fn kits(asked: &[Part]) -> Vec<&'static Kit> {
    KITS.iter().filter(|kit| kit.part.is_among(asked)).collect()
}

pub fn debian_packages(asked: &[Part]) -> BTreeSet<&'static str> {
    let lists = DEBIAN_PACKAGES.iter().filter(|(part, _)| part.is_among(asked));
    lists.flat_map(|(_, packages)| packages.iter().copied()).collect()
}
