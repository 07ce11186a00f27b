//! The launches that `cc` steers libomptarget to, and what the kernels then need of the GPU.

use serde_json::Value;

use super::{Project, fixture, kernel, stderr};
use crate::support::{devicertl, root};

/// The teams and the threads of the one launch that `a.out` makes at this size.
fn shape(project: &Project, arch: &str, size: u32) -> [u64; 2] {
    let statistics = project.statistics(arch, size);
    ["teams", "threads"].map(|key| statistics["shapes"][0][key].as_u64().unwrap())
}

fn idiom(arch: &str, name: &str, settings: &[&str]) -> Project {
    let (project, source) = (Project::new(), root().join("examples/idioms").join(name));
    project.cc(arch, settings).arg(source).arg("-lm").assert().success();
    project
}

#[test]
fn a_simd_loop_gets_whole_teams_though_the_host_asks_for_one_thread() {
    let project = idiom("gfx90a", "distribute_simd.c", &[]);
    assert_eq!(shape(&project, "gfx90a", 300_000), [416, 512]);
    let project = idiom("gfx90a", "distribute_simd.c", &["link.bare-kernels=false"]);
    assert_eq!(shape(&project, "gfx90a", 300_000), [416, 512]);
    let project = idiom("gfx90a", "distribute_simd.c", &["link.thread-teams=false"]);
    assert_eq!(shape(&project, "gfx90a", 1000), [416, 1]);
}

#[test]
fn short_rows_get_enough_teams_to_fill_the_gpu_and_no_more_than_rows() {
    let project = idiom("gfx90a", "sparse_rows.c", &[]);
    assert_eq!(
        [32_000, 160_000].map(|size| shape(&project, "gfx90a", size)),
        [[1000, 64], [3328, 64]]
    );
}

#[test]
fn a_sum_gets_no_more_warps_than_the_gpu_holds() {
    assert_eq!(shape(&idiom("sm_90", "split_directives.c", &[]), "sm_90", 4096), [2112, 128]);
}

/// The registers, shared memory and stack of each kernel of `function`.
fn footprints(project: &Project, function: &str) -> Vec<Value> {
    let report = devicertl().args(["report", "--format", "json"]).arg(project.path("a.out"));
    let report: Value =
        serde_json::from_slice(&report.assert().success().get_output().stdout).unwrap();
    let kernels = report["images"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["kernels"].as_array().unwrap());
    let figures = |it: &Value| {
        // ptxas counts registers differently in a program that calls through pointers.
        let registers =
            if it["scalar_registers"].is_null() { &Value::Null } else { &it["registers"] };
        Value::from_iter([registers, &it["shared_bytes"], &it["stack_bytes"]].map(Value::clone))
    };
    kernels.filter(|it| it["function"] == function).map(figures).collect()
}

#[test]
fn a_kernel_needs_the_same_whatever_its_neighbours_do() {
    let [alone, beside] = ["-DALONE", "-DBESIDE"].map(|flag| {
        let project = Project::new();
        project.cc("gfx90a,sm_90", &[]).arg(fixture("footprints.c")).arg(flag).assert().success();
        ["gfx90a", "sm_90"].into_iter().for_each(|arch| project.assert_passes(arch));
        ["plain", "dynamic"].map(|function| footprints(&project, function))
    });
    assert!(alone.iter().all(|kernels| kernels.len() == 2), "{alone:?}");
    assert_eq!(alone, beside);
}

#[test]
fn nvidia_kernels_need_one_barrier() {
    let project = Project::new();
    let barriers = |source| {
        let input = project.device_bitcode("sm_90", source, &[]);
        let code = project.linked("sm_90", &input, "ptx", &[]);
        let numbers = regex_lite::Regex::new(r"\bbar(?:rier)?\.sync\s+(\d+)").unwrap();
        numbers.captures_iter(&code).map(|it| it[1].parse::<u32>().unwrap() + 1).max()
    };
    let kernels = root().join("examples/kernels");
    let sources = ["matvec.c", "team_scratch.c", "state_machine.c"].map(|it| kernels.join(it));
    assert_eq!(sources.each_ref().map(|it| barriers(it)), [Some(1); 3]);
}

#[test]
fn only_optimized_code_is_assembled_as_a_whole_program() {
    let is_relocatable = ["-O0", "-O2"].map(|level| {
        let project = Project::new();
        let cc = project.cc("sm_90", &[]).args([level, "-lm"]).arg(kernel("saxpy.c"));
        stderr(&cc.assert().success()).contains("nvlink -arch")
    });
    assert_eq!(is_relocatable, [true, false]);
}
