//! One launch of a kernel.

use std::rc::Rc;

use statistics::KernelStatistics;
use targets::Gpu;

use super::{
    heap_use::HeapShortfall,
    kernel::Kernel,
    memory::{GlobalMemory, Owner, SharedMemory, Tenant},
    source::trace,
    status::Place,
};
use crate::{
    fault::{Fault, FaultKind, Outcome, Site},
    protocol::Named,
};

const MAX_THREADS: u64 = 1024;
const MAX_TEAMS_PER_UNIT: u32 = 32;
const MAX_DYNAMIC_SHARED_BYTES: u64 = 228 << 10;
const PACKET_BYTES: usize = 64;

/// What the host asks for.
pub struct Request {
    pub kernel: Rc<Kernel>,
    pub teams: [u32; 3],
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: u64,
    /// What the host allows each thread, if the code cannot tell how much it needs.
    pub stack_bytes: u64,
    pub arguments: Vec<u8>,
    pub tenant: Tenant,
    /// The number of the construct that it is for.
    pub construct: u64,
    /// Whether it may use the host's memory.
    pub is_unified: bool,
    /// The host's pointers that it is given, to name in a fault.
    pub pointers: Vec<Named>,
}

pub struct Launch {
    /// Its number among all launches, from 1.
    pub id: u64,
    pub request: Request,
    /// Where the arguments lie in device memory, and AMDGPU's dispatch packet after them.
    pub arguments: u64,
    pub packet: u64,
    /// What each team's shared memory starts as.
    pub shared: SharedMemory,
    pub started_teams: u64,
    pub running_teams: u64,
    /// How many teams may run at once.
    pub residency: u64,
    /// The size of the heap that it uses, and the sum of what each finished warp borrowed from it.
    pub heap_bytes: u64,
    pub borrowed_bytes: u64,
    pub borrowing_teams: u64,
    pub statistics: KernelStatistics,
    /// Its kernel's place among the device's profiles, if there are any.
    pub profile: usize,
    /// What NVPTX's `printf` has written.
    pub output: Vec<u8>,
}

fn volume(size: [u32; 3]) -> u64 {
    size.iter().fold(1, |volume: u64, &side| volume.saturating_mul(side.into()))
}

/// One coordinate of a team or a thread, from its number.
pub fn coordinate(number: u64, size: [u32; 3], axis: usize) -> u64 {
    size[..axis].iter().fold(number, |rest, &side| rest / u64::from(side)) % u64::from(size[axis])
}

impl Launch {
    pub fn new(
        id: u64,
        mut request: Request,
        residency: u64,
        memory: &mut GlobalMemory,
    ) -> Outcome<Self> {
        let kernel = request.kernel.clone();
        let name = kernel.name.clone();
        let invalid = |why| Fault::new(FaultKind::InvalidLaunch, format!("kernel {name} {why}"));
        let (threads, shared) = (volume(request.threads), request.dynamic_shared_bytes);
        if !(1..=MAX_THREADS).contains(&threads) || volume(request.teams) == 0 {
            return Err(invalid(format!(
                "has {} teams of {threads} threads",
                volume(request.teams)
            )));
        } else if shared > MAX_DYNAMIC_SHARED_BYTES {
            return Err(invalid(format!("asks for {shared} bytes of dynamic shared memory")));
        }

        let length =
            (request.arguments.len() as u64).max(kernel.argument_bytes).next_multiple_of(8);
        request.arguments.resize(length as usize, 0);
        let contents = [request.arguments.clone(), dispatch_packet(&request)].concat();
        let arguments =
            (memory.allocate(contents.len() as u64, 64, Owner::Constant, Some("arguments")))
                .ok_or_else(|| invalid("has no memory left for its arguments".to_owned()))?;
        memory.arena.write_all(arguments, &contents);
        Ok(Self {
            id,
            arguments,
            packet: arguments + length,
            shared: SharedMemory::new(&kernel.shared, kernel.fixed_shared_bytes, shared),
            started_teams: 0,
            running_teams: 0,
            residency,
            heap_bytes: 0,
            borrowed_bytes: 0,
            borrowing_teams: 0,
            statistics: KernelStatistics { name, launches: 1, ..KernelStatistics::default() },
            profile: 0,
            output: Vec::new(),
            request,
        })
    }

    /// A place as a fault's report shows it.
    pub fn site(&self, team: u64, warp: usize, place: Place, activity: &str) -> Site {
        let Kernel { name, source, .. } = &*self.request.kernel;
        let path = [&place.position].into_iter().chain(place.calls.iter().rev());
        let trace = trace(path.map(|&position| source.frames(position)));
        let (kernel, activity) = (name.clone(), activity.to_owned());
        Site { kernel, team, warp, lanes: place.lanes, activity, trace }
    }

    /// How many of its teams a real GPU holds at once.
    pub fn capacity(&self, gpu: Gpu) -> u64 {
        let per_unit = (gpu.threads_per_unit / self.threads()).min(MAX_TEAMS_PER_UNIT);
        (gpu.compute_units * per_unit).into()
    }

    /// A launch of several teams is taken to grow with its work until it fills the GPU.
    pub fn heap_shortfall(&self, gpu: Gpu) -> Option<HeapShortfall> {
        let Kernel { name, fixed_teams, .. } = &*self.request.kernel;
        let most = fixed_teams.unwrap_or(if self.teams() == 1 { 1 } else { u64::MAX });
        let teams = self.capacity(gpu).min(most);
        // A short loop leaves teams idle, but what only one team does need not grow at all.
        let sharers = if self.borrowing_teams > 1 { self.borrowing_teams } else { self.teams() };
        let needed_bytes = self.borrowed_bytes / sharers * teams;
        (teams > 1 && needed_bytes > self.heap_bytes).then(|| HeapShortfall {
            kernel: name.clone(),
            threads: teams * u64::from(self.threads()),
            needed_bytes,
            heap_bytes: self.heap_bytes,
        })
    }

    #[inline]
    pub fn holds_argument(&self, address: u64) -> bool {
        (self.arguments..self.packet + PACKET_BYTES as u64).contains(&address)
    }

    pub fn teams(&self) -> u64 {
        volume(self.request.teams)
    }

    pub fn threads(&self) -> u32 {
        volume(self.request.threads) as u32
    }
}

/// The sizes in `hsa_kernel_dispatch_packet_t`, which is all that device code reads of it.
fn dispatch_packet(request: &Request) -> Vec<u8> {
    let mut packet = vec![0; PACKET_BYTES];
    for (axis, (threads, teams)) in request.threads.into_iter().zip(request.teams).enumerate() {
        packet[4 + 2 * axis..][..2].copy_from_slice(&(threads as u16).to_le_bytes());
        packet[12 + 4 * axis..][..4].copy_from_slice(&threads.wrapping_mul(teams).to_le_bytes());
    }
    packet
}
