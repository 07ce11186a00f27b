//! Loads a code object: its variables, its kernels and its code.

use std::{collections::HashMap, rc::Rc};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use targets::Arch;

use super::{
    code::Code,
    descriptor::{DESCRIPTOR_BYTES, Descriptor},
    execute::Machine,
    generation::Generation,
    image::{self, CodeObjectError},
};
use crate::device::{
    Executor, Kernel, Module,
    memory::{GlobalMemory, SharedLayout, value_of},
};

/// The most that any of the architectures has, and that a launch's packet may point to.
const MAX_SHARED_BYTES: u64 = 160 << 10;
const MAX_ARGUMENT_BYTES: u64 = 1 << 20;

pub fn load(
    image: &[u8],
    arch: Arch,
    memory: &mut GlobalMemory,
) -> Result<(Module, Rc<dyn Executor>), CodeObjectError> {
    let generation = Generation::of(arch)
        .ok_or_else(|| CodeObjectError::Architecture { architecture: arch.to_string() })?;
    let file = object::File::parse(image).map_err(CodeObjectError::damaged)?;
    let base = image::place(&file, memory)?;
    let code = Rc::new(Code::new(image, &file, base, arch, generation)?);

    let mut module = Module { kernels: Vec::new(), variables: HashMap::new() };
    let mut entries = Vec::new();
    for symbol in file.dynamic_symbols().filter(|it| it.kind() == SymbolKind::Data) {
        let name = symbol.name().map_err(CodeObjectError::damaged)?;
        let address = base.wrapping_add(symbol.address());
        let Some(name) = name.strip_suffix(".kd") else {
            module.variables.insert(name.to_owned(), (address, symbol.size()));
            continue;
        };
        let damaged = || CodeObjectError::damaged(format!("the descriptor of `{name}` is wrong"));
        let bytes = contents(&file, &symbol).filter(|it| it.len() as u64 == DESCRIPTOR_BYTES);
        let descriptor = Descriptor::parse(bytes.ok_or_else(damaged)?, generation);
        let Descriptor { shared_bytes, argument_bytes, lanes, entry_offset, .. } = descriptor;
        if lanes != arch.wave_size as usize {
            return Err(CodeObjectError::WaveSize { kernel: name.to_owned(), lanes });
        } else if shared_bytes > MAX_SHARED_BYTES || argument_bytes > MAX_ARGUMENT_BYTES {
            return Err(damaged());
        }
        let entry = code.position(address.wrapping_add_signed(entry_offset)).ok_or_else(damaged)?;
        // An atomic update of a byte goes through its word.
        let shared_bytes = shared_bytes.next_multiple_of(4);
        module.kernels.push(Rc::new(Kernel {
            index: entries.len(),
            name: name.to_owned(),
            argument_bytes,
            shared: Rc::new(SharedLayout { variables: Vec::new(), dynamic_start: shared_bytes }),
            fixed_shared_bytes: shared_bytes,
            fixed_teams: fixed_teams(&file, name),
            source: code.clone(),
        }));
        entries.push((entry, descriptor));
    }
    Ok((module, Rc::new(Machine::new(code, entries))))
}

fn contents<'a>(file: &object::File<'a>, symbol: &object::Symbol) -> Option<&'a [u8]> {
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    section.data_range(symbol.address(), symbol.size()).ok()?
}

/// A constant `num_teams` is the most teams in the environment that OpenMP gives a kernel.
fn fixed_teams(file: &object::File, kernel: &str) -> Option<u64> {
    let name = format!("{kernel}{}", abi::environment::SUFFIX);
    let symbol = file.dynamic_symbols().find(|it| it.name() == Ok(&name))?;
    let most = value_of(contents(file, &symbol)?.get(16..20)?);
    (most as i32 > 0).then_some(most)
}
