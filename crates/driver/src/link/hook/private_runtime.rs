//! Without LTO, stock clang copies the runtime into each NVPTX object. In one that has no kernel,
//! nothing sets that copy up.
//!
//! The optimizer sees that, and folds the copy away with wrong results, so the device code keeps no
//! trace of it. The host's version of the same functions still shows whether they use OpenMP.

use std::collections::BTreeSet;

use abi::{entry, kernel_name};
use object::{File, Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

use super::offload;
use crate::link::{LinkError, inputs::Member};

pub(super) fn check(member: &Member, wanted: &BTreeSet<String>) -> Result<(), LinkError> {
    for code in offload::device_code(&member.name, &member.bytes)? {
        if let Some(arch) = code.processor.filter(|it| wanted.contains(it))
            && let (Ok(device), Ok(host)) = (File::parse(code.bytes), File::parse(&*member.bytes))
            && let Some(function) = user_of_own_copy(&device, &host)
        {
            return Err(LinkError::PrivateRuntime { name: member.name.clone(), arch, function });
        }
    }
    Ok(())
}

fn user_of_own_copy(device: &File<'_>, host: &File<'_>) -> Option<String> {
    let functions =
        device.symbols().filter(|it| it.kind() == SymbolKind::Text && !it.is_undefined());
    let functions: BTreeSet<_> = functions.filter_map(|it| it.name().ok()).collect();
    let has_kernel = functions.iter().any(|name| name.starts_with(kernel_name::PREFIX));
    if functions.is_empty() || has_kernel || device.symbols().any(|it| is_runtime_import(&it)) {
        return None;
    }
    // The device may have inlined any function that is not a plain external one.
    let is_host_only = |name: &str| {
        let symbol = host.symbol_by_name(name);
        !functions.contains(name) && symbol.is_some_and(|it| it.is_global() && !it.is_weak())
    };
    callers_of_runtime(host).find(|name| !is_host_only(name)).map(String::from)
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
