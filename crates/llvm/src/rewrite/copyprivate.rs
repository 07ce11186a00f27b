//! Telling the runtime how much `copyprivate` has to copy.
//!
//! The source variables are in private memory, so the runtime stages them in memory that the
//! team can read. clang passes only the size of the list of pointers to them.

use super::abi::listed_sizes;
use crate::edit::{Builder, Ir, Value};

/// `__kmpc_copyprivate` with one more argument: a table of each variable's size.
pub const SIZED_COPYPRIVATE: &str = "__devicertl_copyprivate";

const GLOBAL_MEMORY: u32 = 1;

pub fn run(ir: Ir<'_>) -> Vec<Value<'_>> {
    ir.calls_to("__kmpc_copyprivate").into_iter().filter_map(|call| add_sizes(ir, call)).collect()
}

fn add_sizes<'m>(ir: Ir<'m>, call: Value<'m>) -> Option<Value<'m>> {
    let [location, thread, list_bytes, list, copy, did_it] = call.arguments()?;
    let sizes = listed_sizes(ir, list)?;
    if list_bytes.as_int()? != 8 * sizes.len() as i64 {
        return None;
    }
    let sizes: Vec<_> = sizes.into_iter().map(|size| ir.int(64).constant(size)).collect();
    let table =
        ir.add_variable("copyprivate.sizes", GLOBAL_MEMORY, ir.int(64).constant_array(&sizes));
    table.make_constant();

    let builder = Builder::before(ir, call);
    let arguments = [location, thread, list_bytes, list, copy, did_it, builder.flatten(table)];
    let sized = builder.call(SIZED_COPYPRIVATE, ir.void(), &arguments);
    sized.callee()?.add_attribute("convergent");
    call.erase();
    Some(sized.function())
}
