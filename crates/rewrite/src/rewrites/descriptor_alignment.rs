//! flang copies the descriptor of an allocatable or a pointer before each use, with a `memcpy` that states no
//! alignment. Once the copy is optimized away, NVIDIA's GPUs read the address and the bounds a byte at a time, and
//! AMD's read them in every lane and not once for the wave.
//!
//! The copy now has the alignment that flang itself gives a descriptor's fields. Its type-based alias tag is the
//! proof, so code compiled at `-O0` is left alone.

use llvm::ir::{Function, Slot};

use crate::{
    flang,
    pass::{Pass, Phase, Rewrite},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "descriptor-alignment",
    summary: "Give flang's copies of a descriptor its alignment.",
    without: "A Fortran kernel reads its arrays' descriptors a byte at a time, or in every lane.",
    phase: Phase::Outlined,
    run,
};

const DESCRIPTOR_TAG: &str = "descriptor member";
const ENDS: [Slot; 2] = [Slot::Parameter(0), Slot::Parameter(1)];

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    // A descriptor starts with an address.
    let alignment = ir.alignment_of(ir.pointer());
    for copy in flang::functions(*ir).into_iter().flat_map(Function::instructions) {
        let is_copy = copy.callee().is_some_and(|it| it.name().starts_with("llvm.memcpy."));
        // A piece that the optimizer has cut from a copy states its alignment, and may start anywhere.
        if is_copy
            && ir.accessed_type(copy).as_deref() == Some(DESCRIPTOR_TAG)
            && !ENDS.iter().any(|&end| copy.has_attribute(end, "align"))
        {
            pass.attempt(copy, |_| {
                ENDS.iter().for_each(|&end| ir.set_attribute_number(copy, end, "align", alignment));
                Ok(())
            });
        }
    }
}
