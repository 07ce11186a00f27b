//! The capacities in `targets/occupancy.toml`, against what LLVM's back end believes, and NVIDIA's barriers.

use std::{fmt::Write, fs};

use report::Limit;
use snapbox::cmd::Command;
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

#[test]
fn nvidia_barriers_are_counted_up_to_the_highest_id_and_can_be_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let (source, image) = (folder.path().join("k.ptx"), folder.path().join("k"));
    let ptxas = driver::toolchain::Vendors::find().cuda_tool("ptxas").unwrap();
    // Teams have four warps. sm_90 shares 64 barriers among them, sm_120 has 24, and sm_80 enough.
    for (arch, warps) in
        [("sm_80", [64; 4]), ("sm_90", [64, 64, 64, 32]), ("sm_120", [48, 48, 24, 12])]
    {
        let mut text = format!(".version 8.7\n.target {arch}\n.address_size 64\n");
        for (index, body) in ["", "bar.sync 0;", "bar.sync 3;", "bar.sync 7;"].iter().enumerate() {
            writeln!(text, ".visible .entry k{index}() {{ {body} ret; }}").unwrap();
        }
        fs::write(&source, text).unwrap();
        Command::new(&ptxas).args(["-arch", arch, "-o"]).args([&image, &source]).assert().success();
        let no_listing = |_, _: &[u8]| Err(String::new());
        let report = report::measure_program(&fs::read(&image).unwrap(), &no_listing).unwrap();
        let found = report.images[0].kernels.iter().map(|kernel| {
            let occupancy = kernel.occupancy.unwrap();
            (kernel.resources.barriers.unwrap(), occupancy.warps, occupancy.limited_by)
        });
        let expected = [0, 1, 4, 8].into_iter().zip(warps);
        let expected =
            expected.map(|(n, fit)| (n, fit, (fit < warps[0]).then_some(Limit::Barriers)));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{arch}");
    }
}
