//! Without LTO, stock clang copies the runtime into each NVPTX object. A kernel sets up only the
//! copy in its own object, so OpenMP goes wrong in a function that it calls in another.
//!
//! The optimizer may fold a copy away, with wrong results, so the device code need keep no trace
//! of it. The host's version of the same functions still shows whether they use OpenMP.

use std::collections::BTreeSet;

use abi::{
    Call,
    entry::{self, TargetInit},
    kernel_name,
};
use object::{File, Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

use super::offload;
use crate::link::{LinkError, inputs::Member};

/// `members` are the objects of a link that have device code.
pub(super) fn check(members: &[Member], wanted: &BTreeSet<String>) -> Result<(), LinkError> {
    let mut objects = Vec::new();
    for member in members {
        let codes = offload::device_code(&member.name, &member.bytes)?;
        objects.extend(File::parse(&*member.bytes).ok().map(|host| (&member.name, host, codes)));
    }
    for (name, host, codes) in &objects {
        let others = Vec::from_iter(objects.iter().filter(|it| it.0 != *name).map(|it| &it.1));
        for code in codes {
            if let Some(arch) = code.processor.clone().filter(|it| wanted.contains(it))
                && let Ok(device) = File::parse(code.bytes)
                && let Some(function) = stranded_function(&device, host, &others)
            {
                return Err(LinkError::PrivateRuntime { name: (*name).clone(), arch, function });
            }
        }
    }
    Ok(())
}

/// A function that uses OpenMP, on one side of the border between this object and the `others`,
/// and whose kernel is on the other side.
fn stranded_function(device: &File<'_>, host: &File<'_>, others: &[&File<'_>]) -> Option<String> {
    let functions =
        device.symbols().filter(|it| it.kind() == SymbolKind::Text && !it.is_undefined());
    let functions: BTreeSet<_> = functions.filter_map(|it| it.name().ok()).collect();
    let imports =
        |file: &File<'_>, name| file.symbol_by_name(name).is_some_and(|it| it.is_undefined());
    let found = if functions.iter().any(|name| name.starts_with(kernel_name::PREFIX)) {
        // Other imports prove nothing: OpenMPOpt adds calls after the copy has been linked in.
        if TargetInit::<()>::NAMES.iter().any(|&name| imports(device, name)) {
            return None;
        }
        let is_called_from_outside =
            |name| functions.contains(name) && others.iter().any(|other| imports(other, name));
        let outside = others.iter().flat_map(|other| callers_of_runtime(other));
        let own = callers_of_runtime(host).filter(|&name| is_called_from_outside(name));
        own.chain(outside.filter(|&name| imports(device, name))).next()
    } else if functions.is_empty() || device.symbols().any(|it| is_runtime_import(&it)) {
        None
    } else {
        // The device may have inlined any function that is not a plain external one.
        let is_host_only = |name: &str| {
            let symbol = host.symbol_by_name(name);
            !functions.contains(name) && symbol.is_some_and(|it| it.is_global() && !it.is_weak())
        };
        callers_of_runtime(host).find(|name| !is_host_only(name))
    };
    found.map(String::from)
}

/// An outlined region counts as the function that it is named after.
fn callers_of_runtime<'a>(host: &'a File<'a>) -> impl Iterator<Item = &'a str> {
    let relocations = host.sections().flat_map(|section| {
        let index = section.index();
        section.relocations().map(move |(offset, relocation)| (index, offset, relocation.target()))
    });
    relocations.filter_map(|(section, offset, target)| {
        let RelocationTarget::Symbol(target) = target else { return None };
        host.symbol_by_index(target).ok().filter(is_runtime_import)?;
        let caller = host.symbols().find(|it| {
            it.section_index() == Some(section)
                && offset.checked_sub(it.address()).is_some_and(|inside| inside < it.size())
        })?;
        caller.name().ok()?.split('.').next().filter(|name| !name.is_empty())
    })
}

fn is_runtime_import(symbol: &object::Symbol<'_, '_>) -> bool {
    let name = symbol.name().unwrap_or_default();
    symbol.is_undefined() && entry::PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
