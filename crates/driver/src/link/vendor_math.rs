//! The vendors' math libraries, for the calls that the `vendor-math` rewrite has made.

use std::path::PathBuf;

use llvm::{
    Context, Machine, Module,
    ir::{Linkage, Visibility},
};
use targets::{Arch, Family};

use super::LinkError;
use crate::{Result, ir::symbols, toolchain::Vendors};

/// Links the functions that `module` needs, and no others.
pub(super) fn link<'c>(
    context: &'c Context,
    module: &mut Module<'c>,
    arch: Arch,
    machine: &Machine,
) -> Result<()> {
    let prefix = if arch.family == Family::Nvptx { "__nv_" } else { "__ocml_" };
    if !symbols::required(module, arch.family).keys().any(|name| name.starts_with(prefix)) {
        return Ok(());
    }
    let vendors = Vendors::find();
    if let Some(advice) = vendors.lack(arch.family) {
        return Err(LinkError::NoMathLibrary(advice).into());
    }
    for file in files(arch, &vendors) {
        let mut library = context.read(&file)?;
        // The linker leaves out what has this linkage unless something refers to it.
        symbols::publish(&mut library, |_| Some((Linkage::LinkOnceODR, Visibility::Hidden)));
        library.set_target(&module.triple(), &module.data_layout());
        module.link(library)?;
    }
    if arch.family == Family::Nvptx {
        // libdevice asks which GPU it is on, and the LTO pipeline does not answer.
        machine.run_passes(module, "nvvm-reflect")?;
    }
    Ok(())
}

fn files(arch: Arch, vendors: &Vendors) -> Vec<PathBuf> {
    if arch.family == Family::Nvptx {
        return Vec::from_iter(
            vendors.cuda.iter().map(|it| it.join("nvvm/libdevice/libdevice.10.bc")),
        );
    }
    let version = format!("oclc_isa_version_{}", arch.name.trim_start_matches("gfx"));
    // OCML's switches, set for IEEE arithmetic. Each release of it has some of them.
    let switches = [
        "oclc_unsafe_math_off",
        "oclc_finite_only_off",
        "oclc_daz_opt_off",
        "oclc_correctly_rounded_sqrt_on",
    ];
    let names = ["ocml", &version].into_iter().chain(switches);
    let paths = names.filter_map(|name| {
        Some(vendors.rocm_device_libs.as_ref()?.join(name).with_extension("bc"))
    });
    paths.filter(|path| path.is_file()).collect()
}
