//! The effect of flipping each switch on the kernels' footprint, and on the time that it takes.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use report::Footprint;

use crate::{compile_for_device, cpu_seconds, footprint, heading, kernels, support, tool};

const ARCHITECTURES: [&str; 2] = ["gfx90a", "sm_90"];
const FLIPS: [&str; 18] = [
    "optimize.slp=true",
    "optimize.loop-vectorizer=true",
    "optimize.scalarizer=true",
    "optimize.attributor=false",
    "optimize.openmp-opt=true",
    "optimize.opt-level=1",
    "link.slp=false",
    "link.loop-vectorizer=false",
    "link.scalarizer=true",
    "link.attributor=true",
    "link.openmp-opt=false",
    "link.opt-level=2",
    "link.single-pass-distribute=false",
    "link.unrolled-reductions=false",
    "link.atomic-reductions=false",
    "link.direct-regions=false",
    "link.lock-turns=false",
    "link.embed-ir=false",
];

struct Measured {
    footprints: Vec<Footprint>,
    link_seconds: f64,
    build_seconds: Option<f64>,
}

struct Bench<'a> {
    folder: &'a Path,
    inputs: Vec<(&'static str, PathBuf)>,
    /// By image, since most switches leave most images as they were and disassembly is slow.
    known: HashMap<Vec<u8>, Footprint>,
}

pub fn table(folder: &Path) {
    let mut bench = Bench { folder, inputs: Vec::new(), known: HashMap::new() };
    for (arch, source) in
        ARCHITECTURES.into_iter().flat_map(|arch| kernels().into_iter().map(move |it| (arch, it)))
    {
        let bitcode = folder.join(arch).with_extension(source.file_stem().unwrap());
        // Or clang would have vectorized before the link stage could.
        compile_for_device(arch, &source, &["-fno-slp-vectorize", "-fno-vectorize"], &bitcode);
        bench.inputs.push((arch, bitcode));
    }
    // The first build may have to compile Rust's `core`.
    bench.build("optimize.opt-level=2");
    let base = bench.measure("optimize.slp=false");
    let (build, link, count) = (base.build_seconds.unwrap(), base.link_seconds, bench.inputs.len());
    println!(
        "By default the runtime takes {build:.1} s to build, and the {count} links {link:.1} s.\n"
    );

    heading(&[
        "Setting",
        "Images changed",
        "Registers",
        "Shared",
        "Stack",
        "Instructions",
        "Link time",
        "Build time",
    ]);
    for flip in FLIPS {
        let flipped = bench.measure(flip);
        let pairs = || flipped.footprints.iter().zip(&base.footprints);
        let ratios = [0, 1, 2, 3].map(|column| {
            let log = |it: &Footprint| (it.figures()[column].1.unwrap() as f64 + 1.0).ln();
            let sum: f64 = pairs().map(|(flipped, base)| log(flipped) - log(base)).sum();
            format!("{:.2}", (sum / count as f64).exp())
        });
        let changed = pairs().filter(|(flipped, base)| flipped != base).count();
        let build = flipped.build_seconds.map_or("–".into(), |it| format!("{:.2}", it / build));
        let (ratios, link) = (ratios.join(" | "), flipped.link_seconds / link);
        println!("| `{flip}` | {changed} | {ratios} | {link:.2} | {build} |");
    }
}

impl Bench<'_> {
    /// `--timings` makes it a real build, and not one from the cache.
    fn build(&self, setting: &str) -> (PathBuf, f64) {
        let runtime = self.folder.join(setting);
        let mut build = Command::new(support::BINARY);
        build.current_dir(support::root()).args(["build-devicertl", "--timings", "--set", setting]);
        let seconds = cpu_seconds(build.arg("--out-dir").arg(&runtime));
        (runtime, seconds)
    }

    fn measure(&mut self, setting: &str) -> Measured {
        let built = (!setting.starts_with("link.")).then(|| self.build(setting));
        let runtime = built.as_ref().map_or(support::runtime(), |(runtime, _)| runtime);
        let (image, mut footprints, mut link_seconds) =
            (self.folder.join("image"), Vec::new(), 0.0);
        for (arch, bitcode) in &self.inputs {
            let mut link = tool("link", runtime);
            link.args(["--arch", arch, "--set", setting]).arg(bitcode).arg("-o").arg(&image);
            link_seconds += cpu_seconds(&mut link);
            let known = self.known.entry(fs::read(&image).unwrap());
            footprints.push(*known.or_insert_with(|| footprint(&image)));
        }
        Measured { footprints, link_seconds, build_seconds: built.map(|(_, seconds)| seconds) }
    }
}
