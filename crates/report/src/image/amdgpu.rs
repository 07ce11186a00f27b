//! The MessagePack note in which an AMDGPU code object describes its kernels.

use object::{LittleEndian, read::elf::SectionHeader};
use serde::Deserialize;

use super::{Elf, Metadata};
use crate::{Fault, Resources};

const NT_AMDGPU_METADATA: u32 = 32;
/// The note nests five deep; the reader recurses, so a damaged one must not lead it further.
const MAX_DEPTH: usize = 16;

#[derive(Deserialize)]
struct Note {
    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack+`.
    #[serde(rename = "amdhsa.target")]
    target: String,
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<NoteKernel>,
}

#[derive(Deserialize)]
struct NoteKernel {
    #[serde(rename = ".name")]
    name: String,
    #[serde(rename = ".vgpr_count")]
    registers: u32,
    #[serde(rename = ".sgpr_count")]
    scalar_registers: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    spills: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    scalar_spills: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    shared_bytes: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    stack_bytes: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    dynamic_stack: bool,
    #[serde(rename = ".wavefront_size")]
    warp_size: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    max_threads: u32,
}

pub fn metadata(file: &Elf) -> Result<Metadata, Fault> {
    let (mut target, mut kernels) = (None, Vec::new());
    // A link in several partitions leaves one note for each.
    for section in file.elf_section_table().iter() {
        for note in section.notes(LittleEndian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                let mut reader = rmp_serde::Deserializer::from_read_ref(note.desc());
                reader.set_max_depth(MAX_DEPTH);
                let note = Note::deserialize(&mut reader)
                    .map_err(|error| Fault::damaged("kernel metadata", error))?;
                target = Some(note.target);
                kernels.extend(note.kernels.into_iter().map(NoteKernel::into_resources));
            }
        }
    }
    let target = target.ok_or_else(|| Fault::damaged("kernel metadata", "the note is missing"))?;
    let processor = target.split_once("--").map_or(&*target, |(_, processor)| processor);
    let architecture = processor.split_once(':').map_or(processor, |(name, _)| name).to_owned();
    Ok(Metadata { architecture, kernels })
}

impl NoteKernel {
    fn into_resources(self) -> (String, Resources) {
        let resources = Resources {
            registers: self.registers.into(),
            scalar_registers: Some(self.scalar_registers.into()),
            spills: Some(u64::from(self.spills) + u64::from(self.scalar_spills)),
            shared_bytes: self.shared_bytes.into(),
            stack_bytes: self.stack_bytes.into(),
            dynamic_stack: self.dynamic_stack,
            barriers: None,
            warp_size: self.warp_size.into(),
            max_threads: Some(self.max_threads.into()),
        };
        (self.name, resources)
    }
}
