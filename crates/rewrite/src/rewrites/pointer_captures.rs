//! The runtime passes a region each captured variable as a pointer, but clang declares those that are
//! captured by value as integers. LLVM does not inline such a call, and only OpenMPOpt mends it in time,
//! which the runtime [cannot let it do](llvm-workarounds.md) if regions may nest.
//!
//! The runtime is now given a function that takes pointers and calls the region.

use llvm::ir::{Editor, Function, Linkage, Slot, Value};

use crate::{
    openmp::calls::Parallel,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "pointer-captures",
    summary: "Let a parallel region that captures variables by value be inlined in any program.",
    without: "If any region of the program may hold another, each stays a call, with a stack frame.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    for site in Parallel::all(*ir) {
        let Some(region) = site.region.as_function().filter(|&it| needs_adapter(it)) else {
            continue;
        };
        pass.attempt(site.call, |_| {
            let adapter = adapter(ir, region);
            let places = site.call.arguments().into_iter().enumerate();
            places
                .filter(|(_, it)| *it == *region)
                .take(1)
                .for_each(|(index, _)| ir.set_operand(site.call, index, *adapter));
            Ok(())
        });
    }
}

fn needs_adapter(region: Function<'_>) -> bool {
    let is_integer = |it: &Value<'_>| it.ty().bits() == Some(64);
    let parameters = region.parameters();
    !region.has_attribute(Slot::Whole, "noinline")
        && parameters.iter().any(is_integer)
        && parameters.iter().all(|it| is_integer(it) || it.ty().address_space() == Some(0))
}

fn adapter<'m>(ir: Editor<'m>, region: Function<'m>) -> Function<'m> {
    let types = vec![ir.pointer(); region.parameters().len()];
    let adapter =
        ir.add_function(&format!("{}_adapter", region.name()), ir.void().function(&types));
    ir.set_linkage(*adapter, Linkage::Internal);
    for attribute in ["alwaysinline", "convergent", "nounwind"] {
        ir.add_attribute(*adapter, Slot::Whole, attribute);
    }
    for key in ["target-cpu", "target-features"] {
        region.string_attribute(key).inspect(|value| ir.set_string_attribute(adapter, key, value));
    }
    let builder = ir.at_end(ir.append_block(adapter));
    let pairs = adapter.parameters().into_iter().zip(region.parameters());
    let convert = |(given, taken): (Value<'m>, Value<'m>)| match taken.ty().bits() {
        Some(_) => builder.to_integer(given, taken.ty()),
        None => given,
    };
    builder.call_through(*region, ir.void(), &Vec::from_iter(pairs.map(convert)));
    builder.return_void();
    adapter
}
