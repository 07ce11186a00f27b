//! What differs between the architectures, other than the spelling of their instructions.

use targets::Arch;

use crate::device::Scope;

pub struct Generation {
    pub architectures: &'static [&'static str],
    /// The scope of a load or a store that has exactly these cache modifiers. Others are plain.
    pub load_scopes: &'static [(&'static str, Scope)],
    /// If there are none, an atomic store is the same instruction as a plain one.
    pub store_scopes: &'static [(&'static str, Scope)],
    /// Whether an atomic update names its scope as a store does. If not, it covers the device.
    pub updates_have_scopes: bool,
    /// Whether a team's waves always share their first cache, and so need no fence for it.
    pub team_shares_cache: bool,
    /// Whether plain stores stay in a cache that only a part of the device sees.
    pub needs_write_back: bool,
    /// Whether stores have a counter to wait for apart from that of loads.
    pub counts_stores_apart: bool,
    /// Whether the older 16-bit instructions clear the high half of their result's register.
    pub clears_high_half: bool,
    /// Whether the accumulation registers follow the vector registers, in one file.
    pub has_accumulators: bool,
    /// Whether a team's coordinates come in the trap handler's registers.
    pub has_team_ids_in_trap_registers: bool,
}

const CDNA2: Generation = Generation {
    architectures: &["gfx90a"],
    load_scopes: &[("glc", Scope::System)],
    store_scopes: &[],
    updates_have_scopes: false,
    team_shares_cache: true,
    needs_write_back: false,
    counts_stores_apart: false,
    clears_high_half: true,
    has_accumulators: true,
    has_team_ids_in_trap_registers: false,
};

const CDNA3_SCOPES: &[(&str, Scope)] =
    &[("sc0", Scope::Team), ("sc1", Scope::Device), ("sc0 sc1", Scope::System)];

const CDNA3: Generation = Generation {
    architectures: &["gfx942", "gfx950"],
    load_scopes: CDNA3_SCOPES,
    store_scopes: CDNA3_SCOPES,
    needs_write_back: true,
    ..CDNA2
};

const RDNA3: Generation = Generation {
    architectures: &["gfx1100"],
    load_scopes: &[("glc", Scope::System), ("glc dlc", Scope::System)],
    team_shares_cache: false,
    counts_stores_apart: true,
    clears_high_half: false,
    has_accumulators: false,
    ..CDNA2
};

const RDNA4_SCOPES: &[(&str, Scope)] =
    &[("SCOPE_SE", Scope::Team), ("SCOPE_DEV", Scope::Device), ("SCOPE_SYS", Scope::System)];

const RDNA4: Generation = Generation {
    architectures: &["gfx1201"],
    load_scopes: RDNA4_SCOPES,
    store_scopes: RDNA4_SCOPES,
    updates_have_scopes: true,
    has_team_ids_in_trap_registers: true,
    ..RDNA3
};

const ALL: [&Generation; 4] = [&CDNA2, &CDNA3, &RDNA3, &RDNA4];

impl Generation {
    pub fn of(arch: Arch) -> Option<&'static Self> {
        ALL.into_iter().find(|generation| generation.architectures.contains(&arch.name))
    }

    pub fn architectures() -> Vec<&'static str> {
        ALL.iter().flat_map(|generation| generation.architectures).copied().collect()
    }
}

/// Whether the simulator can run this architecture's machine code.
pub fn runs_machine_code(arch: Arch) -> bool {
    Generation::of(arch).is_some()
}
