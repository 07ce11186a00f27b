//! What must hold of a program's linked IR, and that running the IR cannot show.

use std::{error::Error, fs, path::Path};

use llvm::ir::Slot;
use object::{Object, ObjectSection};
use rewrite::analysis::CallGraph;

/// AMDGPU's back end saves no registers across a call of a function that is marked `norecurse`.
pub fn check_recursion(executable: &Path) -> Result<(), Box<dyn Error>> {
    let bytes = fs::read(executable)?;
    let file = object::File::parse(&*bytes)?;
    let section = file.section_by_name(report::offload::SECTION).ok_or("it has no images")?;
    for image in report::offload::images(section.data()?)? {
        let context = llvm::Context::new();
        let module =
            context.parse("its IR", simulator::embedded_ir(image).ok_or("it has no IR")?)?;
        let recursive = CallGraph::of(module.ir()).recursive();
        if let Some(liar) = recursive.iter().find(|it| it.has_attribute(Slot::Whole, "norecurse")) {
            return Err(format!("`{}` is in a call cycle, and is `norecurse`", liar.name()).into());
        }
    }
    Ok(())
}
