//! Measures one linked device image: an AMDGPU code object or a cubin.

mod amdgpu;
mod cubin;
mod first_thread;
mod listing;
mod symbols;

use std::mem::offset_of;

use abi::environment::{ExecutionMode, KernelEnvironment};
use object::{LittleEndian, elf, read::elf::ElfFile64};
use targets::{ComputeUnit, Family};

use self::symbols::{Kind, Symbols};
use crate::{
    Fault, Footprint, Image, Instructions, Kernel, Mode, Resources, RuntimeSymbol,
    RuntimeSymbolKind, Serial, names, occupancy::occupancy, remarks,
};

pub(crate) type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// Gives the output of `llvm-objdump -d` or `nvdisasm -c` for an image, or the reason for none.
pub type Disassembler<'a> = &'a dyn Fn(Family, &[u8]) -> Result<String, String>;

const MAX_KERNELS: usize = 20_000;

/// What the code generator recorded in an image.
struct Metadata {
    architecture: String,
    kernels: Vec<(String, Resources)>,
}

/// The GPU family of an ELF file, if it is for one.
pub(crate) fn family(file: &Elf) -> Option<Family> {
    const EM_CUDA: u16 = 190;
    match file.elf_header().e_machine.get(LittleEndian) {
        elf::EM_AMDGPU => Some(Family::Amdgpu),
        EM_CUDA => Some(Family::Nvptx),
        _ => None,
    }
}

/// The figures of an image. Any reason for a missing one is added to `notes`.
pub fn measure_image(
    bytes: &[u8],
    disassemble: Disassembler,
    notes: &mut Vec<String>,
) -> Result<Image, Fault> {
    let file = Elf::parse(bytes)?;
    let family = family(&file).ok_or(Fault::NoDeviceCode)?;
    if file.elf_header().e_type.get(LittleEndian) == elf::ET_REL {
        return Err(Fault::NotLinked);
    }
    let Metadata { architecture, kernels } = match family {
        Family::Amdgpu => amdgpu::metadata(&file)?,
        Family::Nvptx => cubin::metadata(&file)?,
    };
    if kernels.len() > MAX_KERNELS {
        return Err(Fault::TooMany { what: "kernels", limit: MAX_KERNELS });
    }
    let mut symbols = Symbols::read(&file, family)?;
    let text = disassemble(family, bytes)
        .map_err(|reason| notes.push(format!("{architecture} has no instruction counts: {reason}")))
        .ok();
    let lines = listing::read(family, text.as_deref().unwrap_or_default(), &file);
    listing::count(family, &lines, &mut symbols);
    let (instructions, places) = (text.is_some().then_some(lines.len() as u64), symbols.places());
    let unit = ComputeUnit::of(&architecture);
    if unit.is_none() {
        notes.push(format!("{architecture} has no occupancy: its capacity is not known"));
    }

    let link_notes = symbols.contents(remarks::SYMBOL).unwrap_or_default();
    let link_notes = String::from_utf8_lossy(link_notes);
    let shared: Vec<_> = remarks::shared_variables(&link_notes).collect();
    let describe = |(symbol, resources): (String, Resources)| {
        let mut kernel = kernel(symbol, resources, &symbols, instructions.is_some());
        kernel.occupancy = unit.map(|unit| occupancy(family, unit, &kernel.resources));
        let works_alone = |&start| first_thread::works_alone(family, &lines, start);
        if kernel.mode == Mode::GenericSpmd && places.get(&*kernel.symbol).is_some_and(works_alone)
        {
            kernel.serial = Some(Serial::without_region());
        } else if kernel.mode != Mode::Bare && kernel.resources.max_threads == Some(1) {
            kernel.serial = Some(Serial::in_teams_of_one());
        }
        let own = shared.iter().filter(|(owner, _)| *owner == kernel.symbol);
        kernel.runtime_state.extend(own.map(|(_, variable)| variable.clone()));
        kernel.runtime_state.sort();
        kernel
    };
    let mut kernels: Vec<_> = kernels.into_iter().map(describe).collect();
    kernels.sort_by(|a, b| (&a.function, a.line, &a.symbol).cmp(&(&b.function, b.line, &b.symbol)));

    let most = |figure: fn(&Resources) -> u64| {
        kernels.iter().map(|kernel| figure(&kernel.resources)).max().unwrap_or(0)
    };
    let footprint = Footprint {
        registers: most(|needs| needs.registers),
        shared_bytes: most(|needs| needs.shared_bytes),
        stack_bytes: most(|needs| needs.stack_bytes),
        instructions,
    };
    let mut image = Image { architecture, footprint, kernels, remarks: Vec::new() };
    image.add_remarks(&remarks::parse(&link_notes));
    Ok(image)
}

fn kernel(symbol: String, resources: Resources, symbols: &Symbols, counted: bool) -> Kernel {
    let (function, line) = names::kernel_origin(&symbol);
    let mode = mode(symbols.contents(&format!("{symbol}{}", abi::environment::SUFFIX)));
    let (mut code_bytes, mut instructions) = (0u64, Instructions::default());
    let mut runtime_state = Vec::new();
    for part in symbols.reachable_from(&symbol) {
        instructions += part.instructions;
        let kind = match part.kind {
            Kind::Function => {
                code_bytes = code_bytes.saturating_add(part.size);
                RuntimeSymbolKind::Function
            }
            Kind::Variable => RuntimeSymbolKind::Global,
            Kind::Import => RuntimeSymbolKind::Import,
        };
        let name = names::demangle(part.name);
        if part.name != symbol && names::is_runtime(&name) {
            runtime_state.push(RuntimeSymbol { kind, name, bytes: part.size });
        }
    }
    let instructions = counted.then_some(instructions);
    let measured =
        Kernel { resources, code_bytes, instructions, runtime_state, ..Kernel::default() };
    Kernel { symbol, function, line, mode, ..measured }
}

/// The mode that libomptarget will read from a kernel's environment.
fn mode(environment: Option<&[u8]>) -> Mode {
    let offset = offset_of!(KernelEnvironment, configuration.execution_mode);
    let flags = environment.and_then(|bytes| bytes.get(offset).copied());
    let mode = flags.map_or(ExecutionMode::BARE, ExecutionMode);
    match (mode.is_generic(), mode.is_spmd()) {
        (true, true) => Mode::GenericSpmd,
        (true, false) => Mode::Generic,
        (false, true) => Mode::Spmd,
        (false, false) => Mode::Bare,
    }
}
