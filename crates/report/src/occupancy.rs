//! How many warps of a kernel fit on a compute unit, and which resource runs out first.

use targets::{ComputeUnit, Family};

use crate::{Limit, Occupancy, Resources};

/// The team size assumed for a kernel that states no limit: libomptarget's default on NVIDIA.
const DEFAULT_THREADS: u64 = 128;

pub fn occupancy(family: Family, unit: &ComputeUnit, needs: &Resources) -> Occupancy {
    let threads = needs.max_threads.unwrap_or(DEFAULT_THREADS).max(1);
    let team_warps = threads.div_ceil(needs.warp_size.max(1));
    let max_warps = unit.simds * unit.warps;
    let whole_teams = |warps_per_simd: u64| unit.simds * warps_per_simd / team_warps;

    // A wave64 kernel on a wave32 machine takes two entries of the file for each register.
    let entries = needs.registers.max(1).saturating_mul((needs.warp_size / unit.warp_size).max(1));
    let by_registers =
        whole_teams(unit.registers / unit.register_step / entries.div_ceil(unit.register_step));
    let scalars = unit.scalar_registers.zip(needs.scalar_registers);
    let by_scalars = scalars.map(|(file, used)| whole_teams(file / used.max(1)));
    let reserved =
        if unit.reserved_in_image && needs.shared_bytes > 0 { 0 } else { unit.reserved_bytes };
    let shared_steps = needs.shared_bytes.saturating_add(reserved).div_ceil(unit.shared_step);
    let by_shared = (unit.shared_bytes / unit.shared_step).checked_div(shared_steps);
    let by_barriers =
        unit.barriers.zip(needs.barriers).and_then(|(all, used)| all.checked_div(used));
    let needs_slot = family.capabilities().one_warp_teams_take_a_slot || team_warps > 1;
    let by_size = whole_teams(unit.warps).min(if needs_slot { unit.teams } else { u64::MAX });

    let (teams, limit) = [
        (Some(by_registers), Limit::Registers),
        (by_scalars, Limit::ScalarRegisters),
        (by_shared, Limit::SharedMemory),
        (by_barriers, Limit::Barriers),
    ]
    .into_iter()
    .filter_map(|(teams, limit)| Some((teams?, limit)))
    .fold((by_size, Limit::TeamSize), |least, next| if next.0 < least.0 { next } else { least });
    let warps = teams * team_warps;
    Occupancy { threads, warps, max_warps, limited_by: (warps < max_warps).then_some(limit) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_resource_can_be_the_limit() {
        use Limit::*;
        for (arch, threads, registers, scalars, shared_bytes, warps, limit) in [
            ("gfx90a", 256, 64, 40, 0, 32, None),
            ("gfx90a", 256, 105, 40, 0, 16, Some(Registers)),
            ("gfx90a", 256, 8, 106, 0, 28, Some(ScalarRegisters)),
            ("gfx90a", 256, 8, 40, 20_000, 12, Some(SharedMemory)),
            ("gfx90a", 64, 8, 40, 0, 32, None),
            ("gfx1100", 256, 112, 106, 0, 48, Some(Registers)),
            ("sm_90", 128, 32, 0, 0, 64, None),
            ("sm_90", 128, 79, 0, 1160, 24, Some(Registers)),
            ("sm_90", 32, 16, 0, 0, 32, Some(TeamSize)),
            ("sm_80", 128, 16, 0, 41_984, 12, Some(SharedMemory)),
        ] {
            let family = targets::Arch::parse(arch).unwrap().family;
            let unit = ComputeUnit::of(arch).unwrap();
            let needs = Resources {
                registers,
                scalar_registers: Some(scalars),
                shared_bytes,
                warp_size: unit.warp_size,
                max_threads: Some(threads),
                ..Resources::default()
            };
            let found = occupancy(family, unit, &needs);
            assert_eq!((found.warps, found.limited_by), (warps, limit), "{arch} {needs:?}");
        }
    }
}
