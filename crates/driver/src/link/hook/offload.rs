//! The device code that a host object carries.

use std::collections::BTreeSet;

use abi::offload::{SECTION, containers};
use object::{Object, ObjectSection};

use crate::link::{
    LinkError,
    inputs::{Member, damaged},
};

/// A target without its features, as in `gfx90a:xnack+`; `None` for code that suits any.
pub(crate) fn processor(target: &str) -> Option<String> {
    target.split(':').next().filter(|name| !["", "generic"].contains(name)).map(String::from)
}

/// The device code for one architecture.
pub(crate) struct DeviceCode<'a> {
    pub processor: Option<String>,
    /// Bitcode, or an object.
    pub bytes: &'a [u8],
}

/// Empty for what is no ELF object, such as a linker script: judging that is up to the linker.
pub(crate) fn device_code<'a>(
    name: &str,
    file: &'a [u8],
) -> Result<Vec<DeviceCode<'a>>, LinkError> {
    let mut found = Vec::new();
    let Ok(elf) = object::File::parse(file) else { return Ok(found) };
    if elf.kind() != object::ObjectKind::Relocatable {
        return Ok(found);
    }
    for section in elf.sections().filter(|it| it.name().is_ok_and(|it| it.starts_with(SECTION))) {
        for container in containers(section.data().map_err(|cause| damaged(name, cause))?) {
            let (target, bytes) = container
                .and_then(|it| Ok((it.string("arch")?, it.image()?)))
                .map_err(|_| damaged(name, "its device code is damaged, or not from clang 22"))?;
            let processor = processor(&String::from_utf8_lossy(target.unwrap_or_default()));
            found.push(DeviceCode { processor, bytes });
        }
    }
    Ok(found)
}

pub(super) fn architectures(member: &Member) -> Result<BTreeSet<String>, LinkError> {
    let codes = device_code(&member.name, &member.bytes)?;
    Ok(codes.into_iter().filter_map(|code| code.processor).collect())
}

pub(super) fn has_device_code(member: &Member) -> bool {
    device_code(&member.name, &member.bytes).is_ok_and(|codes| !codes.is_empty())
}
