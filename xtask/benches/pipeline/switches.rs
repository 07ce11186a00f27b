//! The effect of flipping each switch on the kernels' footprint, and on the time that it takes.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use rayon::prelude::*;
use report::Footprint;

use crate::{compile_for_device, cpu_seconds, footprint, heading, kernels, support, tool};

/// A setting that changes nothing.
const DEFAULT: &str = "optimize.slp=false";
const FLIPS: [&str; 19] = [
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
    "link.spmd-teams=false",
    "link.lock-turns=false",
    "link.embed-ir=false",
];
const ARCH: &str = "gfx90a";

struct Measured {
    footprints: Vec<Footprint>,
    link_seconds: f64,
    build_seconds: Option<f64>,
}

pub fn table(folder: &Path) {
    let compile = |source: PathBuf| {
        let bitcode = folder.join(source.file_stem().unwrap());
        // Or clang would have vectorized before the link stage could.
        compile_for_device(ARCH, &source, &["-fno-slp-vectorize", "-fno-vectorize"], &bitcode);
        bitcode
    };
    let inputs: Vec<_> = kernels().into_par_iter().map(compile).collect();
    let settings: Vec<_> = [DEFAULT].into_iter().chain(FLIPS).collect();
    let results: Vec<_> = settings.par_iter().map(|it| measure(it, &inputs)).collect();

    let (base, count) = (&results[0], inputs.len());
    let (build, link) = (base.build_seconds.unwrap(), base.link_seconds);
    println!(
        "By default the runtime takes {build:.1} s to build, and the {count} links {link:.1} s.\n"
    );
    heading(&[
        "Setting",
        "Kernels changed",
        "Registers",
        "Shared",
        "Stack",
        "Instructions",
        "Link time",
        "Build time",
    ]);
    for (flip, flipped) in FLIPS.iter().zip(&results[1..]) {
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

fn measure(setting: &str, inputs: &[PathBuf]) -> Measured {
    let folder = tempfile::tempdir().unwrap();
    let (built, image) = (folder.path().join("runtime"), folder.path().join("image"));
    let build_seconds = (!setting.starts_with("link.")).then(|| {
        let mut build = Command::new(support::BINARY);
        // `--timings` makes it a real build, and not one from the cache.
        build.current_dir(support::root()).args(["build-devicertl", "--timings", "--set", setting]);
        cpu_seconds(build.args(["--target", "amdgpu", "--out-dir"]).arg(&built))
    });
    let runtime = if build_seconds.is_some() { &built } else { support::runtime() };
    let (mut footprints, mut link_seconds) = (Vec::new(), 0.0);
    for bitcode in inputs {
        let mut link = tool("link", runtime);
        link.args(["--arch", ARCH, "--set", setting]).arg(bitcode).arg("-o").arg(&image);
        link_seconds += cpu_seconds(&mut link);
        footprints.push(footprint(&image));
    }
    Measured { footprints, link_seconds, build_seconds }
}
