//! Joins a link's inputs into one module, taking from archives what is needed.

use std::collections::BTreeSet;

use llvm::{Context, Module};
use object::{Architecture, Object, ObjectSymbol};
use targets::{Arch, Family};

use super::{
    Input, LinkError,
    inputs::{self, Member},
};
use crate::{
    Result,
    ir::{fortran, symbols},
};

enum Code<'c> {
    Ir(Module<'c>),
    /// Compiled without `-foffload-lto`, so it can only be handed to the last linker.
    Machine {
        member: Member,
        requires: BTreeSet<String>,
    },
}

struct Unit<'c> {
    code: Code<'c>,
    provides: BTreeSet<String>,
}

pub(super) struct Program<'c> {
    pub module: Module<'c>,
    /// The objects that are machine code already.
    pub objects: Vec<Member>,
    /// What has to stay visible outside `module`.
    pub roots: BTreeSet<String>,
    /// What `objects` define.
    pub provided_by_objects: BTreeSet<String>,
    context: &'c Context,
    arch: Arch,
    /// The members of archives that nothing has needed yet.
    spare: Vec<Unit<'c>>,
}

impl<'c> Program<'c> {
    pub fn new(context: &'c Context, arch: Arch, roots: &[String]) -> Self {
        let mut module = context.empty_module("the linked program");
        module.set_target(arch.family.triple(), &arch.family.description().data_layout);
        Self {
            module,
            objects: Vec::new(),
            roots: roots.iter().cloned().collect(),
            provided_by_objects: BTreeSet::new(),
            context,
            arch,
            spare: Vec::new(),
        }
    }

    /// Links a file now, or keeps an archive's members for [`Self::take_needed`].
    pub fn add(&mut self, input: &Input) -> Result<()> {
        for member in inputs::members(&input.path)? {
            let is_spare = member.is_archived && !input.whole_archive;
            let unit = self.read(member)?;
            if is_spare { self.spare.push(unit) } else { self.link(unit)? }
        }
        Ok(())
    }

    /// Links a module that is given as IR text.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        let module = self.context.parse(name, text.as_bytes())?;
        self.link(Unit { provides: BTreeSet::new(), code: Code::Ir(module) })
    }

    /// What the members of archives that are not linked yet could define.
    pub fn spare_symbols(&self) -> BTreeSet<String> {
        self.spare.iter().flat_map(|unit| unit.provides.iter().cloned()).collect()
    }

    /// How many members of archives are not linked yet.
    pub fn spare_count(&self) -> usize {
        self.spare.len()
    }

    /// Links the members that define what is missing, except for the last `held_back` ones.
    pub fn take_needed(&mut self, held_back: usize) -> Result<()> {
        while self.spare.len() > held_back {
            let provided = symbols::provided(&self.module);
            let wanted = symbols::required(&self.module, self.arch.family)
                .into_keys()
                .chain(self.roots.clone());
            let missing: BTreeSet<_> = wanted
                .filter(|it| !provided.contains(it) && !self.provided_by_objects.contains(it))
                .collect();
            let candidates = &self.spare[..self.spare.len() - held_back];
            let Some(index) = candidates.iter().position(|it| !it.provides.is_disjoint(&missing))
            else {
                break;
            };
            let unit = self.spare.remove(index);
            self.link(unit)?;
        }
        Ok(())
    }

    fn read(&self, member: Member) -> Result<Unit<'c>> {
        if !member.bytes.starts_with(&object::elf::ELFMAG) {
            let module = self.context.parse(&member.name, &member.bytes)?;
            let module = fortran::adopt(self.context, module, self.arch.family)?;
            return Ok(Unit { provides: symbols::provided(&module), code: Code::Ir(module) });
        }
        let elf = object::File::parse(&*member.bytes);
        let elf = elf.map_err(|cause| inputs::damaged(&member.name, cause))?;
        // The library knows neither GPU's machine number.
        if elf.architecture() != Architecture::Unknown {
            let found = format!("{:?}", elf.architecture()).to_lowercase();
            return Err(self.not_device_code(member.name, found).into());
        }
        let names = |is_undefined: bool| {
            let global = elf.symbols().filter(|it| it.is_global());
            let matching = global.filter(|it| it.is_undefined() == is_undefined);
            matching.filter_map(|symbol| Some(symbol.name().ok()?.to_owned())).collect()
        };
        let (provides, requires) = (names(false), names(true));
        Ok(Unit { provides, code: Code::Machine { member, requires } })
    }

    fn link(&mut self, unit: Unit<'c>) -> Result<()> {
        match unit.code {
            Code::Ir(mut module) => {
                self.check_target(&module)?;
                module.set_target(&self.module.triple(), &self.module.data_layout());
                self.module.link(module)?;
            }
            Code::Machine { member, requires } => {
                self.roots.extend(requires);
                self.provided_by_objects.extend(unit.provides);
                self.objects.push(member);
            }
        }
        Ok(())
    }

    /// IR that names no target, or no processor, suits any.
    fn check_target(&self, module: &Module<'_>) -> Result<(), LinkError> {
        let (name, triple, wanted) = (module.name(), module.triple(), self.arch.to_string());
        let family = Family::of_triple(&triple);
        if family.is_none() && !triple.is_empty() {
            return Err(self.not_device_code(name, triple));
        }
        let mut processors = symbols::attribute_values(module, "target-cpu").into_iter();
        let other_family = family.filter(|&it| it != self.arch.family).map(|_| triple);
        match processors.find(|processor| *processor != wanted).or(other_family) {
            Some(found) => Err(LinkError::WrongArch { name, found, wanted }),
            None => Ok(()),
        }
    }

    fn not_device_code(&self, name: String, found: String) -> LinkError {
        LinkError::NotDeviceCode { name, found, arch: self.arch }
    }
}
