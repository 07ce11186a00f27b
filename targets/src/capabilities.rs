//! What a family and an architecture can do, from `capabilities.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::{Arch, Family};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Capabilities {
    pub address_spaces: AddressSpaces,
    pub scopes: Scopes,
    /// The hardware barriers that a team can tell apart.
    pub barriers: u32,
    /// Whether a barrier orders the memory accesses around it without the help of fences.
    pub barriers_order_memory: bool,
    /// Whether an atomic addition to a float in global memory always takes subnormals for zero.
    pub float_atomics_flush: bool,
    /// What a flat null pointer becomes in the shared and the private address space.
    pub null_offset: u32,
    /// The alignment of every variadic argument, if it is not that of the argument's type.
    pub variadic_alignment: Option<u64>,
    pub structor_kernels: StructorKernels,
    pub driver: Driver,
    /// What the driver and the back end supply, so that an image may leave it undefined.
    pub driver_symbols: Vec<String>,
    /// Whether the compilers turn each source into machine code unless they are asked for LTO.
    pub compiles_to_machine_code: bool,
    /// Whether a team of one warp counts towards a compute unit's limit on teams.
    pub one_warp_teams_take_a_slot: bool,
    /// The architecture that messages use in examples.
    pub example_arch: String,
    /// The architectures whose trap instruction may do nothing, so that LLVM writes out its effect.
    #[serde(default)]
    simulated_traps: Vec<Arch>,
    /// The architectures on which a release beyond the team may start by writing a cache back.
    #[serde(default)]
    write_back_caches: Vec<Arch>,
    /// In the order of the family's list.
    #[serde(default)]
    store_waits: Vec<StoreWaits>,
    /// The architectures that have each mode of a target id.
    #[serde(default)]
    modes: BTreeMap<String, Vec<Arch>>,
    /// One for each wave size.
    typical_gpus: Vec<Gpu>,
    /// The first architecture, in the family's list, whose lanes make progress on their own.
    independent_threads_from: Option<String>,
    /// The first that combines a warp's 32-bit integers in one instruction.
    warp_reductions_from: Option<String>,
}

/// The assembly that waits until a wave's stores can be seen, from one architecture on.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoreWaits {
    from: String,
    device: String,
    /// Where less will do within a team.
    team: Option<String>,
}

/// LLVM's numbers for them. A pointer in address space 0 can point anywhere.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddressSpaces {
    pub global: u32,
    pub shared: u32,
    pub constant: u32,
    pub private: u32,
}

/// LLVM's `syncscope` names.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scopes {
    pub team: String,
    pub device: String,
}

/// The kernels that code generation adds to run global constructors and destructors.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StructorKernels {
    pub init: String,
    pub fini: String,
}

/// The interface through which libomptarget reaches the GPU.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Hsa,
    Cuda,
}

/// The size of a GPU, from which libomptarget chooses a launch's shape.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Gpu {
    pub wave_size: u32,
    pub compute_units: u32,
    pub threads_per_unit: u32,
}

impl Family {
    pub fn capabilities(self) -> &'static Capabilities {
        #[derive(Deserialize)]
        struct File {
            #[serde(rename = "version")]
            _version: u32,
            #[serde(flatten)]
            families: BTreeMap<Family, Capabilities>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml::from_str(include_str!("../capabilities.toml")).expect("the file is valid")
        });
        &FILE.families[&self]
    }
}

impl Arch {
    pub fn capabilities(self) -> &'static Capabilities {
        self.family.capabilities()
    }

    /// Whether the lanes of a warp share one program counter, so that none can wait for another.
    pub fn runs_in_lockstep(self) -> bool {
        !self.is_at_least(self.capabilities().independent_threads_from.as_deref())
    }

    pub fn simulates_traps(self) -> bool {
        self.capabilities().simulated_traps.contains(&self)
    }

    pub fn writes_cache_back(self) -> bool {
        self.capabilities().write_back_caches.contains(&self)
    }

    /// The assembly that waits for a wave's stores, if the hardware leaves that to the code.
    pub fn store_wait(self, is_within_team: bool) -> Option<&'static str> {
        let mut all = self.capabilities().store_waits.iter();
        let waits = all.rfind(|it| self.is_at_least(Some(&it.from)))?;
        Some(waits.team.as_ref().filter(|_| is_within_team).unwrap_or(&waits.device))
    }

    /// What a target id may turn on or off, in the order that it lists them.
    pub fn modes(self) -> impl Iterator<Item = &'static str> {
        let all = self.capabilities().modes.iter();
        all.filter(move |(_, having)| having.contains(&self)).map(|(mode, _)| mode.as_str())
    }

    pub fn reduces_in_warps(self) -> bool {
        self.is_at_least(self.capabilities().warp_reductions_from.as_deref())
    }

    /// A large GPU of this family and wave size.
    pub fn typical_gpu(self) -> Gpu {
        let mut gpus = self.capabilities().typical_gpus.iter();
        *gpus.find(|gpu| gpu.wave_size == self.wave_size).expect("each wave size has one")
    }

    /// Whether `first` is this architecture or precedes it in the family's list.
    fn is_at_least(self, first: Option<&str>) -> bool {
        let family = Self::all().filter(|arch| arch.family == self.family);
        family.skip_while(|arch| Some(arch.name) != first).any(|arch| arch == self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_architecture_has_a_typical_gpu() {
        assert!(Arch::all().all(|arch| arch.typical_gpu().threads_per_unit >= 1024));
    }

    #[test]
    fn the_shims_wait_for_stores_as_the_link_stage_does() {
        let shims = include_str!("../shims/amdgpu.ll").replace(r"\0A", "\n");
        for (arch, is_within_team) in Arch::all().flat_map(|it| [(it, true), (it, false)]) {
            let wait = arch.store_wait(is_within_team);
            assert_eq!(wait.is_some(), arch.family == Family::Amdgpu);
            assert!(wait.is_none_or(|it| shims.contains(&format!("\n{it}\n."))), "{wait:?}");
        }
        let wait = |name| Arch::parse(name).unwrap().store_wait(true).unwrap();
        assert_eq!(
            ["gfx9-4-generic", "gfx1201"].map(wait),
            ["s_waitcnt lgkmcnt(0)", "s_wait_storecnt_dscnt 0"]
        );
    }

    #[test]
    fn lanes_are_independent_only_from_volta_on() {
        let in_lockstep = |name| Arch::parse(name).unwrap().runs_in_lockstep();
        assert_eq!(["gfx90a", "gfx1201", "sm_62"].map(in_lockstep), [true; 3]);
        assert_eq!(["sm_70", "sm_120"].map(in_lockstep), [false; 2]);
    }
}
