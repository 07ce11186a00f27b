//! The capacities in `targets/occupancy.toml`, against what LLVM's back end believes.

use std::{fmt::Write, fs};

use targets::{Arch, ComputeUnit, Family};

use super::{both_streams, tool};

#[test]
fn amdgpu_occupancy_is_the_back_ends() {
    let folder = tempfile::tempdir().unwrap();
    let (source, image) = (folder.path().join("k.c"), folder.path().join("k"));
    for unit in ComputeUnit::all() {
        // Teams of four warps fill the four schedulers evenly, which LLVM takes for granted.
        let threads = 4 * unit.warp_size;
        let mut text = String::new();
        for (index, (register, shared)) in
            [(1, 4), (44, 4), (100, 4), (230, 4), (1, 15_000)].iter().enumerate()
        {
            writeln!(
                text,
                r#"__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size({threads}, {threads})))
                void k{index}(void) {{
                  static volatile __attribute__((address_space(3), loader_uninitialized)) char s[{shared}];
                  s[1] = 0;
                  __asm__ volatile("" ::: "v{register}");
                }}"#
            )
            .unwrap();
        }
        fs::write(&source, text).unwrap();
        for name in &unit.architectures {
            if Arch::parse(name).unwrap().family != Family::Amdgpu {
                continue;
            }
            let clang = tool("clang")
                .args(["--target=amdgcn-amd-amdhsa", "-O1", "-nogpulib", &format!("-mcpu={name}")])
                .args(["-Rpass-analysis=kernel-resource-usage", "-fno-caret-diagnostics", "-o"]);
            let remarks = both_streams(clang.arg(&image).arg(&source));
            let expected: Vec<u64> = (remarks.split("Occupancy [waves/SIMD]: ").skip(1))
                .map(|rest| rest.split_whitespace().next().unwrap().parse().unwrap())
                .collect();
            let no_listing = |_, _: &[u8]| Err(String::new());
            let report = report::measure_program(&fs::read(&image).unwrap(), &no_listing).unwrap();
            let kernels = report.images[0].kernels.iter();
            let found: Vec<_> = kernels.map(|kernel| kernel.occupancy.unwrap().warps / 4).collect();
            assert_eq!(found, expected, "{name}");
        }
    }
}
