//! flang leaves real intrinsics such as `exp`, `erf` and `gamma` to the C library or to LLVM's back end,
//! and a GPU has neither. Those calls go to NVIDIA's libdevice or AMD's OCML, from which the link stage
//! then takes what is needed. A function of the same name that the program defines is left alone.

use llvm::ir::{TypeKind, Value};
use targets::Family;

use crate::{
    flang,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "vendor-math",
    summary: "Send Fortran's mathematical intrinsics to the vendor's library.",
    without: "Most of them are undefined symbols, or stop NVIDIA's back end.",
    phase: Phase::Optimized,
    run,
};

const ONLY_IN_LIBDEVICE: [&str; 4] = ["jn", "yn", "ldexp", "powi"];
/// The intrinsics on `float` that AMD's back end expands accurately.
const AMD_EXPANDS: [&str; 6] = ["exp", "exp10", "exp2", "log", "log10", "log2"];

fn run(pass: &mut Pass<'_, '_>) {
    let (ir, family) = (pass.ir, pass.target.arch.family);
    if flang::functions(*ir).is_empty() {
        return;
    }
    // By now a procedure may have been inlined into C.
    for call in ir.definitions().into_iter().flat_map(|it| it.instructions()) {
        if let Some(name) = in_library(call, family) {
            pass.attempt(call, |_| {
                ir.replace(call, ir.before(call).call(&name, call.ty(), &call.arguments()));
                Ok(())
            });
        } else if family == Family::Nvptx && is_nint(call) {
            pass.attempt(call, |_| {
                let (builder, real) = (ir.before(call), call.operand(0));
                let bits = real.ty().number_bits().unwrap_or_default();
                let whole = builder.call(&format!("llvm.round.f{bits}"), real.ty(), &[real]);
                let convert = format!("llvm.fptosi.sat.{}.f{bits}", call.ty());
                ir.replace(call, builder.call(&convert, call.ty(), &[whole]));
                Ok(())
            });
        }
    }
}

/// NVIDIA's back end would call the C library for it.
fn is_nint(call: Value<'_>) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with("llvm.lround."))
}

fn in_library(call: Value<'_>, family: Family) -> Option<String> {
    let symbol = call.callee().filter(|callee| callee.is_declaration())?.name();
    let is_single = match call.ty().kind() {
        TypeKind::Float => true,
        TypeKind::Double => false,
        _ => return None,
    };
    let intrinsic = symbol.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
    let name = intrinsic.or(if is_single { symbol.strip_suffix('f') } else { Some(&symbol) })?;
    // The back ends make multiplications of a constant power.
    let is_expanded = name == "powi" && call.operand(1).is_constant()
        || family == Family::Amdgpu
            && intrinsic.is_some()
            && is_single
            && AMD_EXPANDS.contains(&name);
    let bits = if is_single { 32 } else { 64 };
    match family {
        _ if is_expanded => None,
        Family::Nvptx
            if flang::MATH_FUNCTIONS.contains(&name) || ONLY_IN_LIBDEVICE.contains(&name) =>
        {
            Some(format!("__nv_{name}{}", if is_single { "f" } else { "" }))
        }
        Family::Amdgpu if name == "powi" => Some(format!("__ocml_pown_f{bits}")),
        Family::Amdgpu if flang::MATH_FUNCTIONS.contains(&name) => {
            Some(format!("__ocml_{name}_f{bits}"))
        }
        _ => None,
    }
}
