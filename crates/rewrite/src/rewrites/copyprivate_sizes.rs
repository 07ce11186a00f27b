//! The variables of a `copyprivate` clause are in private memory, so the runtime stages them in
//! memory that the team can read. clang does not say how large they are, so the runtime has a
//! [limit](openmp-support.md) on them. Where each is a variable of fixed size declared in the
//! function that has the clause, the link stage passes the sizes and the limit does not apply.

use abi::entry::SIZED_COPYPRIVATE;
use llvm::ir::Slot;

use crate::{
    openmp::{
        calls::Copyprivate,
        variable_list::{POINTER_BYTES, listed_sizes},
    },
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "copyprivate-sizes",
    summary: "Tell the runtime the size of the variables of a `copyprivate` clause.",
    without: "The runtime stages a fixed number of bytes, and traps on a larger variable.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    for site in Copyprivate::all(*pass.ir) {
        pass.attempt(site.call, |pass| add_sizes(pass, site));
    }
}

fn add_sizes<'m>(pass: &Pass<'_, 'm>, site: Copyprivate<'m>) -> Result<(), Reason> {
    let ir = pass.ir;
    require(
        pass.target.entry_points.contains(SIZED_COPYPRIVATE),
        "this runtime cannot be told the sizes",
    )?;
    let sizes = listed_sizes(*ir, site.list)
        .ok_or("a variable has no fixed size, or is declared outside the clause's function")?;
    let is_whole_list = site.list_bytes.as_int() == Some(POINTER_BYTES * sizes.len() as i64);
    require(is_whole_list, Reason::UNRECOGNIZED)?;

    let sizes: Vec<_> = sizes.into_iter().map(|size| ir.int(64).constant(size)).collect();
    let sizes = ir.int(64).constant_array(&sizes);
    let table = ir.add_variable("copyprivate.sizes", pass.address_spaces().global, sizes);
    ir.make_constant(table);

    let (builder, mut arguments) = (ir.before(site.call), site.call.arguments());
    arguments.push(builder.flatten(table));
    let sized = builder.call(SIZED_COPYPRIVATE, ir.void(), &arguments);
    ir.add_attribute(*sized.callee().expect("the call is direct"), Slot::Whole, "convergent");
    ir.erase(site.call);
    Ok(())
}
