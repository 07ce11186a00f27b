//! What the interpreter needs from a code object or a cubin.

use object::{Object, ObjectSection, ObjectSymbol};

/// What makes stock clang embed the device code's IR in a program.
pub const EMBED_FLAGS: [&str; 3] =
    ["-foffload-lto", "-Xoffload-linker", "-mllvm=-lto-embed-bitcode=optimized"];
/// The same for flang, and for objects whose device code is bitcode already.
pub const EMBED_LINK_FLAGS: &[&str] = EMBED_FLAGS.split_at(1).1;

/// The IR that `-lto-embed-bitcode=optimized` leaves in a code object or a cubin.
pub fn embedded_ir(image: &[u8]) -> Option<&[u8]> {
    let file = object::File::parse(image).ok()?;
    if let Some(section) = file.section_by_name(".llvmbc") {
        return section.data().ok();
    }
    let symbol = file.symbol_by_name("llvm_$_embedded_$_module")?;
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    section.data_range(symbol.address(), symbol.size()).ok()?
}

/// The kernels that an image has machine code for, by the environment that OpenMP gives each.
pub fn kernel_names(image: &[u8]) -> Vec<String> {
    let file = object::File::parse(image).ok();
    let symbols = file.iter().flat_map(|file| file.symbols());
    let names = symbols
        .filter_map(|it| Some(it.name().ok()?.strip_suffix(abi::environment::SUFFIX)?.to_owned()));
    names.collect()
}
