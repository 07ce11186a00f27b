//! What `cc` costs beside stock clang, and what SLP costs.

use std::{fmt::Write, fs, path::Path, process::Command};

use driver::{link::timings_path, timings::Timings};

use crate::{
    cc, compile_for_device, cpu_seconds, footprint, heading, kernels, stock, support, tool,
};

const ARCHITECTURES: [&str; 3] = ["gfx90a", "gfx1100", "sm_90"];

/// The seconds to compile `source`, and those to link it to `program`.
fn build(compiler: fn(&str) -> Command, arch: &str, source: &Path, program: &Path) -> [f64; 2] {
    let object = program.with_extension("o");
    let compile = cpu_seconds(compiler(arch).arg("-c").arg(source).arg("-o").arg(&object));
    [compile, cpu_seconds(compiler(arch).arg(&object).args(["-lm", "-o"]).arg(program))]
}

pub fn against_stock(folder: &Path) {
    heading(&[
        "Architecture",
        "Stock",
        "`cc`",
        "Ratio",
        "Stock, link only",
        "`cc`",
        "Ratio",
        "Larger than stock",
    ]);
    let (theirs, ours) = (folder.join("stock"), folder.join("cc"));
    for arch in ARCHITECTURES {
        let (mut seconds, mut larger) = ([0.0; 4], Vec::new());
        for source in kernels() {
            let whole = |compiler: fn(&str) -> Command| {
                cpu_seconds(compiler(arch).arg(&source).args(["-lm", "-o"]).arg(&ours))
            };
            let link = |compiler, program| build(compiler, arch, &source, program)[1];
            let times = [whole(stock), whole(cc), link(stock, &theirs), link(cc, &ours)];
            seconds.iter_mut().zip(times).for_each(|(sum, time)| *sum += time);

            let pairs = footprint(&ours).figures().into_iter().zip(footprint(&theirs).figures());
            for ((figure, ours), (_, theirs)) in pairs.filter(|(ours, theirs)| ours.1 > theirs.1) {
                let (name, ours, theirs) =
                    (source.file_stem().unwrap(), ours.unwrap(), theirs.unwrap());
                larger.push(format!("{} {figure} {ours}/{theirs}", name.display()));
            }
        }
        let [a, b, c, d] = seconds;
        let larger = if larger.is_empty() { "none".into() } else { larger.join(", ") };
        println!(
            "| {arch} | {a:.1} s | {b:.1} s | {:.2} | {c:.1} s | {d:.1} s | {:.2} | {larger} |",
            b / a,
            d / c
        );
    }
}

/// Plain loops and reductions in turn.
fn file_of_kernels(count: usize) -> String {
    let mut text = "int main(void) {}\n".to_owned();
    for index in 0..count {
        let (clause, body) = [("", "x[i] *="), ("reduction(+ : sum)", "sum += x[i] *")][index % 2];
        _ = writeln!(
            text,
            "float kernel{index}(float *x, int n) {{\n  float sum = 0;\n\
             #pragma omp target teams distribute parallel for map(x[:n]) {clause}\n  \
             for (int i = 0; i < n; i++) {body} {index} + 2;\n  return sum;\n}}"
        );
    }
    text
}

pub fn many_kernels(folder: &Path) {
    growth(folder, [10, 100], file_of_kernels);
}

fn growth(folder: &Path, counts: [usize; 2], file: fn(usize) -> String) {
    let [few, many] = counts.map(|count| format!("Kernels: {count}"));
    heading(&["Link", &few, &many, "Growth"]);
    let (source, program) = (folder.join("many.c"), folder.join("many"));
    for arch in ["gfx90a", "sm_90"] {
        for (name, compiler) in [("stock", stock as fn(&str) -> Command), ("`cc`", cc)] {
            let [few, many] = counts.map(|count| {
                fs::write(&source, file(count)).unwrap();
                build(compiler, arch, &source, &program)[1]
            });
            println!("| {arch}, {name} | {few:.2} s | {many:.2} s | {:.1} |", many / few);
        }
    }
}

/// Each is a dynamic loop around another, which needs nearly all of the runtime.
fn file_of_nested_kernels(count: usize) -> String {
    let kernel = |index| {
        format!(
            "int kernel{index}(int n) {{\n  int total = 0;\n\
             #pragma omp target teams distribute num_teams(2) reduction(+ : total)\n  \
             for (int team = 0; team < 2; team++) {{\n\
             #pragma omp parallel for schedule(dynamic) reduction(+ : total)\n    \
             for (int i = 0; i < n; i++) {{\n      int row = 0;\n\
             #pragma omp parallel for schedule(dynamic) reduction(+ : row)\n      \
             for (int j = 0; j < i; j++) row += 1;\n      total += row;\n    }}\n  }}\n  return total;\n}}\n"
        )
    };
    String::from_iter((0..count).map(kernel)) + "int main(void) {}\n"
}

pub fn nested_kernels(folder: &Path) {
    growth(folder, [1, 4], file_of_nested_kernels);
}

/// The least and the greatest of `length` integers, with no loop.
fn compare_chain(length: usize) -> String {
    let mut text = "void extremes(const int *x, int *least, int *greatest) {\n\
                    #pragma omp target is_device_ptr(x, least, greatest)\n{\n  int low = x[0], high = x[0];\n"
        .to_owned();
    for i in 1..length {
        _ = writeln!(
            text,
            "  low = x[{i}] < low ? x[{i}] : low, high = x[{i}] > high ? x[{i}] : high;"
        );
    }
    text + "  *least = low, *greatest = high;\n}\n}\n"
}

pub fn compare_chains(folder: &Path) {
    heading(&[
        "Chain",
        "SLP's time",
        "Link, SLP on",
        "Link, SLP off",
        "Instructions, SLP on",
        "Instructions, SLP off",
    ]);
    let [source, bitcode, image] = ["chain.c", "chain.bc", "chain"].map(|name| folder.join(name));
    for (arch, element) in [("gfx90a", "int"), ("gfx90a", "short"), ("sm_90", "int")] {
        for length in [100, 1000] {
            fs::write(&source, compare_chain(length).replace("int ", &format!("{element} ")))
                .unwrap();
            compile_for_device(arch, &source, &["-fno-slp-vectorize"], &bitcode);
            let link = |option: &str| {
                let mut link = tool("link", support::runtime());
                link.args(["--arch", arch, option]).arg(&bitcode).arg("-o").arg(&image);
                (cpu_seconds(&mut link), footprint(&image).instructions.unwrap())
            };
            let [(on, on_size), (off, off_size), _] =
                ["--set=link.slp=true", "--set=link.slp=false", "--timings"].map(link);
            let timings = fs::read(timings_path(&image)).unwrap();
            let passes =
                serde_json::from_slice::<Timings>(&timings).unwrap().stages.remove(0).passes;
            let slp = passes.iter().find(|it| it.name.contains("SLP")).map_or(0.0, |it| it.seconds);
            println!(
                "| {length} `{element}`, {arch} | {slp:.4} s | {on:.2} s | {off:.2} s | {on_size} | {off_size} |"
            );
        }
    }
}
