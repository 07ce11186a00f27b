//! Which remarks belong to which kernel, which of them still hold, and why a kernel is serial.

use std::collections::HashSet;

use crate::{Image, Kernel, Mode, Remark, Serial};

/// The rewrite that makes each thread a team. A kernel that it leaves alone stays serial.
const THREAD_TEAMS: &str = "thread-teams";
/// The remarks on a generic kernel's state machine, and on what keeps it generic.
const ON_GENERIC_MODE: [&str; 6] = ["OMP101", "OMP102", "OMP121", "OMP131", "OMP132", "OMP133"];
const MOVED_OFF_HEAP: [&str; 2] = ["OMP110", "OMP111"];
const ON_HEAP: &str = "OMP112";
const WHY_ON_HEAP: &str = "OMP113";

const USE_THREADS: &str = "If its loop can run in parallel, write `teams distribute parallel for` \
                           (in Fortran, `parallel do`).";

impl Serial {
    fn new(reason: &str, hint: &str) -> Self {
        Self { reason: reason.into(), hint: hint.into() }
    }

    pub(crate) fn without_region() -> Self {
        Self::new("it has no parallel region", USE_THREADS)
    }

    pub(crate) fn in_teams_of_one() -> Self {
        Self::new("its teams are limited to one thread", "Raise `thread_limit` or `num_threads`.")
    }
}

impl Image {
    /// Gives each remark to its kernel where that is certain, and otherwise to the image. OpenMPOpt
    /// runs several times, so misses that it has since made good are left out.
    pub fn add_remarks(&mut self, remarks: &[Remark]) {
        for remark in remarks {
            let list = match self.owner_of(remark) {
                Some(index) => &mut self.kernels[index].remarks,
                None => &mut self.remarks,
            };
            if !list.contains(remark) {
                list.push(remark.clone());
            }
        }
        self.drop_stale_remarks();
        for kernel in &mut self.kernels {
            if let Some(remark) = kernel.remarks.iter().find(|remark| remark.id == THREAD_TEAMS) {
                kernel.serial = Some(Serial::new(&remark.message, USE_THREADS));
            }
        }
    }

    fn owner_of(&self, remark: &Remark) -> Option<usize> {
        let mut kernels = self.kernels.iter().enumerate();
        if self.kernels.len() == 1 {
            return Some(0);
        }
        // Outlined regions are named after their kernel, and so is a second kernel on its line.
        if let Some(function) = &remark.function {
            let owners = kernels.filter(|(_, kernel)| {
                let rest = function.strip_prefix(&kernel.symbol);
                rest.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()))
            });
            return owners.max_by_key(|(_, kernel)| kernel.symbol.len()).map(|(index, _)| index);
        }
        let line = remark.location.as_ref()?.rsplit(':').nth(1)?.parse().ok()?;
        let is_there = |(_, kernel): &(usize, &Kernel)| kernel.line == Some(line);
        let (index, _) = kernels.find(is_there)?;
        kernels.find(is_there).is_none().then_some(index)
    }

    fn drop_stale_remarks(&mut self) {
        let all = self.kernels.iter().flat_map(|kernel| &kernel.remarks).chain(&self.remarks);
        let moved = all.filter(|remark| MOVED_OFF_HEAP.contains(&&*remark.id));
        let moved = HashSet::<String>::from_iter(moved.filter_map(place));
        let is_on_heap = |remark: &Remark| {
            remark.id == ON_HEAP && !place(remark).is_some_and(|place| moved.contains(&place))
        };
        let keep_current = |remarks: &mut Vec<Remark>, is_generic: bool, uses_heap: bool| {
            remarks.retain(|remark| match &*remark.id {
                ON_HEAP => is_on_heap(remark),
                WHY_ON_HEAP => uses_heap,
                id => is_generic || !ON_GENERIC_MODE.contains(&id),
            });
        };
        let shared_code_uses_heap = self.remarks.iter().any(is_on_heap);
        let (mut any_is_generic, mut any_uses_heap) = (false, shared_code_uses_heap);
        for Kernel { remarks, mode, .. } in &mut self.kernels {
            let (is_generic, uses_heap) = (*mode == Mode::Generic, remarks.iter().any(is_on_heap));
            keep_current(remarks, is_generic, uses_heap || shared_code_uses_heap);
            any_is_generic |= is_generic;
            any_uses_heap |= uses_heap;
        }
        keep_current(&mut self.remarks, any_is_generic, any_uses_heap);
    }
}

/// The location without its folders, which the compiler and the linker write differently.
fn place(remark: &Remark) -> Option<String> {
    remark.location.as_ref()?.rsplit('/').next().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Footprint, remarks::parse};

    /// For each kernel and then the image, the ids of its remarks and why it is serial.
    fn advice(kernels: &[(&str, Mode)], log: &str) -> Vec<String> {
        let kernels = kernels.iter().map(|&(end, mode)| Kernel {
            symbol: format!("k_l{end}"),
            line: end.split('_').next().unwrap().parse().ok(),
            mode,
            ..Kernel::default()
        });
        let (architecture, footprint) = (String::new(), Footprint::default());
        let mut image =
            Image { architecture, footprint, kernels: kernels.collect(), remarks: Vec::new() };
        image.add_remarks(&parse(log));
        let lists = image.kernels.iter().map(|kernel| (&kernel.remarks, kernel.serial.as_ref()));
        let text = |(remarks, serial): (&Vec<Remark>, Option<&Serial>)| {
            let ids = remarks.iter().map(|remark| &*remark.id);
            Vec::from_iter(ids.chain(serial.map(|serial| &*serial.reason))).join(" ")
        };
        lists.chain([(&image.remarks, None)]).map(text).collect()
    }

    #[test]
    fn a_remark_goes_to_its_kernel_only_when_that_is_certain() {
        let log = "a.c:7:34: Sharing. [OMP112]\n<unknown>:0:0: Captured. [OMP113]
k_l12_omp_outlined\ta.c:30:1: SPMD. [OMP120]\nk_l12_1\ta.c:30:1: Folded. [OMP180]
a.c:12:1: Merged. [OMP170]";
        let kernels = ["1", "7", "12", "12_1"].map(|end| (end, Mode::Spmd));
        assert_eq!(advice(&kernels, log), ["", "OMP112", "OMP120", "OMP180", "OMP113 OMP170"]);
    }

    #[test]
    fn a_miss_that_was_made_good_is_left_out() {
        let log = "k_l1\tPointer. [OMP101]\nk_l2\tPointer. [OMP101]\nhelper\tEffects. [OMP121]
k_l1\tsrc/a.c:3:5: Sharing. [OMP112]\nk_l1\tCaptured. [OMP113]\nk_l1\ta.c:3:5: Shared. [OMP111]
k_l2\ta.c:4:5: Sharing. [OMP112]\nk_l2\tCaptured. [OMP113]";
        let with = |second| advice(&[("1", Mode::GenericSpmd), ("2", second)], log);
        assert_eq!(with(Mode::Generic), ["OMP111", "OMP101 OMP112 OMP113", "OMP121"]);
        assert_eq!(with(Mode::Spmd), ["OMP111", "OMP112 OMP113", ""]);
    }

    #[test]
    fn the_link_stage_says_why_a_kernel_stays_serial() {
        let log = "skipped\tthread-teams\tk_l1\t\tit asks\tA cost.\nskipped\tother\tk_l2\t\tno\t";
        let kernels = ["1", "2"].map(|end| (end, Mode::Generic));
        assert_eq!(advice(&kernels, log), ["thread-teams it asks", "other", ""]);
    }
}
