//! How the workers of a generic kernel get into a region.

use abi::entry;
use llvm::ir::{Editor, Function, Linkage, Slot, Value};

/// What a worker of a generic kernel calls: it fetches the captures, and runs `region`.
pub fn wrapper<'m>(ir: Editor<'m>, region: Function<'m>) -> Function<'m> {
    let (int, pointer) = (ir.int(32), ir.pointer());
    let wrapper = ir.add_function(
        &format!("{}_wrapper", region.name()),
        ir.void().function(&[ir.int(16), int]),
    );
    ir.set_linkage(*wrapper, Linkage::Internal);
    ir.add_attribute(*wrapper, Slot::Whole, "convergent");
    ir.add_attribute(*wrapper, Slot::Parameter(0), "zeroext");
    for key in ["target-cpu", "target-features"] {
        region.string_attribute(key).inspect(|value| ir.set_string_attribute(wrapper, key, value));
    }
    let builder = ir.at_end(ir.append_block(wrapper));
    let [thread, zero, list] =
        [int, int, pointer].map(|ty| builder.alloca(ty)).map(|it| builder.flatten(it));
    builder.store(wrapper.parameters()[1], thread);
    builder.store(int.constant(0), zero);
    builder.call(entry::GET_SHARED_VARIABLES, ir.void(), &[list]);
    let list = builder.load(pointer, list);
    let captures = region.parameters().into_iter().skip(2).zip(0..).map(|(parameter, index)| {
        builder.load(parameter.ty(), builder.element(pointer, list, int.constant(index)))
    });
    let arguments: Vec<Value<'m>> = [thread, zero].into_iter().chain(captures).collect();
    builder.call(&region.name(), ir.void(), &arguments);
    builder.return_void();
    wrapper
}
