//! An image's functions and variables, and which of them refer to which.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use object::{
    Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget, SymbolKind,
};
use targets::Family;

use super::Elf;
use crate::{Fault, Instructions};

/// An address, after the index of its section in a cubin (where each section starts at zero) or
/// after zero in a code object.
pub type Place = (usize, u64);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Variable,
    Import,
}

pub struct Symbol<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub size: u64,
    pub instructions: Instructions,
    contents: Option<&'a [u8]>,
    uses: BTreeSet<usize>,
}

#[derive(Default)]
pub struct Symbols<'a> {
    list: Vec<Symbol<'a>>,
    by_name: HashMap<&'a str, usize>,
    by_place: BTreeMap<Place, usize>,
    /// The symbol whose address the loader will store at a place.
    pointers: HashMap<Place, usize>,
}

impl<'a> Symbols<'a> {
    pub fn read(file: &Elf<'a>, family: Family) -> Result<Self, Fault> {
        let mut symbols = Self::default();
        // A cubin keeps its sections apart, with their relocations, until the driver loads it.
        let has_separate_sections = match family {
            Family::Amdgpu => false,
            Family::Nvptx => true,
        };
        let mut by_index = HashMap::new();
        let table = file.symbol_table().or_else(|| file.dynamic_symbol_table());
        for symbol in table.iter().flat_map(|table| table.symbols()) {
            let kind = match symbol.kind() {
                SymbolKind::Text if symbol.is_undefined() => Kind::Import,
                _ if symbol.size() == 0 || symbol.is_undefined() => continue,
                SymbolKind::Text => Kind::Function,
                _ => Kind::Variable,
            };
            let (name, address, size) = (symbol.name()?, symbol.address(), symbol.size());
            let (id, mut contents) = (symbols.list.len(), None);
            if let Some(section) = symbol.section_index() {
                contents = file.section_by_index(section)?.data_range(address, size)?;
                let place = (if has_separate_sections { section.0 } else { 0 }, address);
                // An alias, or a routine that ptxas put inside its caller, counts with the first.
                if symbols.at(place).is_none() {
                    symbols.by_place.insert(place, id);
                }
            }
            let (instructions, uses) = Default::default();
            symbols.list.push(Symbol { name, kind, size, instructions, contents, uses });
            symbols.by_name.insert(name, id);
            by_index.insert(symbol.index(), id);
        }

        for section in file.sections().filter(|_| has_separate_sections) {
            for (offset, relocation) in section.relocations() {
                if let RelocationTarget::Symbol(target) = relocation.target() {
                    symbols
                        .add_pointer((section.index().0, offset), by_index.get(&target).copied());
                }
            }
        }
        for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
            let base = match (relocation.target(), file.dynamic_symbol_table()) {
                (RelocationTarget::Symbol(index), Some(table)) => {
                    table.symbol_by_index(index)?.address()
                }
                _ => 0,
            };
            let target = symbols.at((0, base.wrapping_add_signed(relocation.addend())));
            symbols.add_pointer((0, address), target);
        }
        Ok(symbols)
    }

    fn add_pointer(&mut self, place: Place, target: Option<usize>) {
        let Some(target) = target else { return };
        self.pointers.insert(place, target);
        if let Some(holder) = self.at(place) {
            self.list[holder].uses.insert(target);
        }
    }

    fn at(&self, place: Place) -> Option<usize> {
        let (&(section, start), &id) = self.by_place.range(..=place).next_back()?;
        (section == place.0 && place.1 - start < self.list[id].size).then_some(id)
    }

    /// Records that the code at `from` takes the address `to`, of a symbol or of a pointer to one.
    pub fn add_reference(&mut self, from: Place, to: Place) {
        let target = self.at(to).or_else(|| self.pointers.get(&to).copied());
        if let Some((user, target)) = self.at(from).zip(target) {
            self.list[user].uses.insert(target);
        }
    }

    pub fn add_instruction(&mut self, place: Place, counts: Instructions) {
        if let Some(function) = self.at(place) {
            self.list[function].instructions += counts;
        }
    }

    /// Where each function and variable starts.
    pub fn places(&self) -> HashMap<&'a str, Place> {
        self.by_place.iter().map(|(&place, &id)| (self.list[id].name, place)).collect()
    }

    /// The initial bytes of a variable.
    pub fn contents(&self, name: &str) -> Option<&'a [u8]> {
        self.list[*self.by_name.get(name)?].contents
    }

    /// A symbol, and everything that it calls or takes the address of, however indirectly.
    pub fn reachable_from(&self, name: &str) -> impl Iterator<Item = &Symbol<'a>> {
        let mut reached = BTreeSet::new();
        let mut waiting = Vec::from_iter(self.by_name.get(name).copied());
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(&self.list[id].uses);
            }
        }
        reached.into_iter().map(|id| &self.list[id])
    }
}
