//! Which architectures a host object carries device code for.

use std::collections::BTreeSet;

use abi::offload::{SECTION, containers};
use object::{Object, ObjectSection};

use crate::link::{
    LinkError,
    inputs::{Member, damaged},
};

/// A target without its features, as in `gfx90a:xnack+`; `None` for code that suits any.
pub(super) fn processor(target: &str) -> Option<String> {
    target.split(':').next().filter(|name| !["", "generic"].contains(name)).map(String::from)
}

/// Empty for what is no ELF object, such as a linker script: judging that is up to the linker.
pub(super) fn architectures(member: &Member) -> Result<BTreeSet<String>, LinkError> {
    let mut found = BTreeSet::new();
    let Ok(elf) = object::File::parse(&*member.bytes) else { return Ok(found) };
    if elf.kind() != object::ObjectKind::Relocatable {
        return Ok(found);
    }
    for section in elf.sections().filter(|it| it.name().is_ok_and(|it| it.starts_with(SECTION))) {
        for container in containers(section.data().map_err(|cause| damaged(&member.name, cause))?) {
            let target = container.and_then(|it| it.string("arch")).map_err(|_| {
                damaged(&member.name, "its device code is damaged, or not from clang 22")
            })?;
            found.extend(processor(&String::from_utf8_lossy(target.unwrap_or_default())));
        }
    }
    Ok(found)
}
