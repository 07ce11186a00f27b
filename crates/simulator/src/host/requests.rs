//! What each of the drivers' requests does to the device.

use std::{io, rc::Rc};

use statistics::Traffic;
use targets::{Gpu, TargetId};

use super::copies::{self, Ledger};
use crate::{
    device::{
        self, Device, Executor, Module,
        maps::{Mapping, Origin},
        memory::{Action, Owner, Tenant},
    },
    error::Error,
    ir::{self, LoadError},
    machine,
    names::variable_name,
    options::Options,
    protocol::{Description, Dispatch, Driver, Message, Purpose, Reply, Request, Variable},
};

/// The device, and the modules that are loaded on it.
pub struct Context {
    options: Options,
    pub device: Device,
    ir: ir::Loader,
    modules: Vec<Loaded>,
    ledger: Option<Ledger>,
}

struct Loaded {
    module: Module,
    executor: Rc<dyn Executor>,
    tenant: Tenant,
}

pub enum Answer {
    Now(Reply),
    AfterLaunch { id: u64, is_in_background: bool },
}

impl Context {
    pub fn new(options: &Options) -> io::Result<Self> {
        Ok(Self {
            options: options.clone(),
            device: Device::new(options)?,
            ir: ir::Loader::new(options),
            modules: Vec::new(),
            ledger: options.profile.then(Ledger::default),
        })
    }

    pub fn has_modules(&self) -> bool {
        !self.modules.is_empty()
    }

    pub fn uses_rpc(&self) -> bool {
        self.modules.iter().any(|it| it.module.variables.contains_key(abi::entry::RPC_CLIENT))
    }

    pub fn traffic(&self) -> Option<Traffic> {
        self.ledger.as_ref().map(Ledger::traffic)
    }

    pub fn answer(&mut self, Message { process, request }: Message) -> Result<Answer, Error> {
        let (maps, memory) = self.device.maps();
        Ok(Answer::Now(match request {
            Request::Launch { dispatch } => return self.launch(dispatch),
            Request::Describe => {
                Reply::Description { device: describe(&self.options, memory.arena.path()) }
            }
            Request::Allocate { device, bytes, purpose } => {
                let address = self.allocate(Tenant { process, device }, bytes, purpose);
                address.map_or(Reply::Refused, |address| Reply::Address { address })
            }
            Request::Free { address } => {
                memory.free(address, &[Owner::Host, Owner::Pinned])?;
                maps.remove(address);
                Reply::Done
            }
            Request::Copy { copy } => {
                match copies::prepare(&copy, &mut self.device, self.ledger.as_mut())? {
                    true => Reply::Awaited,
                    false => Reply::Done,
                }
            }
            Request::Copied { copy } => {
                self.ledger
                    .iter_mut()
                    .for_each(|ledger| ledger.note_arrival(&copy, &mut self.device));
                Reply::Done
            }
            Request::Fill { address, bytes } => {
                copies::fill(address, bytes, &mut self.device)?;
                Reply::Done
            }
            Request::Load { variables: None, .. } if self.options.check_maps => {
                return Err(Error::NotPreloaded);
            }
            Request::Load { device, image, variables } => {
                self.load(Tenant { process, device }, &image, variables.unwrap_or_default())?;
                Reply::Module { module: self.modules.len() as u64 - 1 }
            }
            Request::Find { module, name } => {
                let found = self.find(module, &String::from_utf8_lossy(&name));
                found.map_or(Reply::Refused, |(value, bytes)| Reply::Symbol { value, bytes })
            }
            Request::HeapLimit { device, bytes } => {
                memory.enter(Tenant { process, device });
                let limit = &mut memory.usage().heap_limit;
                *limit = if bytes == 0 { *limit } else { bytes };
                Reply::HeapLimit { bytes: *limit }
            }
        }))
    }

    fn allocate(&mut self, tenant: Tenant, bytes: u64, purpose: Purpose) -> Option<u64> {
        let owner = if purpose == Purpose::Pinned { Owner::Pinned } else { Owner::Host };
        let (name, padding, origin) = match purpose {
            Purpose::Pinned | Purpose::Runtime => (None, 0, None),
            Purpose::Explicit => (None, 0, Some(Origin::Explicit)),
            Purpose::Private { name } => (name, 0, Some(Origin::Private)),
            Purpose::Mapped { clause } => {
                (clause.name.clone(), clause.padding, Some(Origin::Clause(clause)))
            }
        };
        let (maps, memory) = self.device.maps();
        memory.enter(tenant);
        let address = memory.allocate(bytes, 256, owner, name.as_deref())?;
        if let Some(origin) = origin {
            let range = address + padding..address + bytes;
            maps.add(address, Mapping::new(range, tenant, name, origin, self.options.check_maps));
        }
        Some(address)
    }

    fn load(&mut self, tenant: Tenant, image: &[u8], on_host: Vec<Variable>) -> Result<(), Error> {
        let (maps, memory) = self.device.maps();
        memory.enter(tenant);
        let Options { arch, machine_code, .. } = self.options;
        let (module, executor) = match (!machine_code).then(|| self.ir.load(image, memory)) {
            Some(Err(LoadError::NoEmbeddedIr | LoadError::KernelWithoutIr(_)))
                if machine::runs_machine_code(arch) =>
            {
                machine::load(image, arch, memory)?
            }
            Some(loaded) => loaded?,
            None => machine::load(image, arch, memory)?,
        };
        // libomptarget itself sets the pointers that stand for linked and unified variables.
        for Variable { name, address: host, initial, .. } in
            on_host.iter().filter(|it| !it.name.ends_with("_decl_tgt_ref_ptr"))
        {
            if let Some(&(start, bytes @ 1..)) = module.variables.get(name) {
                let is_checked = self.options.check_maps
                    && memory.find(start, bytes, Action::HostCopy)? != Owner::Constant;
                let (name, origin) = (Some(variable_name(name)), Origin::Variable(*host));
                let mut mapping =
                    Mapping::new(start..start + bytes, tenant, name, origin, is_checked);
                mapping.set_host_start(initial);
                maps.add(start, mapping);
            }
        }
        self.modules.push(Loaded { module, executor, tenant });
        Ok(())
    }

    /// A kernel's handle has its module's number in the high half, and its own in the low one.
    fn find(&mut self, number: u64, name: &str) -> Option<(u64, u64)> {
        let Loaded { module, tenant, .. } = &self.modules[number as usize];
        if let Some(kernel) = module.kernel(name) {
            return Some((number << 32 | kernel.index as u64, kernel.argument_bytes));
        }
        // NVPTX's code generator adds these for libomptarget to list the constructors in.
        let is_list = name.starts_with("__init_array_") || name.starts_with("__fini_array_");
        let memory = self.device.memory();
        memory.enter(*tenant);
        let unused = || Some((memory.allocate(8, 8, Owner::Variable, Some(name))?, 8));
        module.variables.get(name).copied().or_else(|| is_list.then(unused)?)
    }

    fn launch(&mut self, dispatch: Dispatch) -> Result<Answer, Error> {
        let Loaded { module, executor, tenant } = &self.modules[(dispatch.kernel >> 32) as usize];
        let request = device::Request {
            kernel: module.kernels[dispatch.kernel as u32 as usize].clone(),
            teams: dispatch.teams,
            threads: dispatch.threads,
            dynamic_shared_bytes: dispatch.dynamic_shared_bytes.into(),
            stack_bytes: dispatch.stack_bytes.into(),
            arguments: dispatch.arguments,
            tenant: *tenant,
            construct: dispatch.construct,
            is_unified: dispatch.is_unified,
            pointers: dispatch.pointers,
        };
        let id = self.device.launch(request, executor.clone())?;
        if let Some(&(client, _)) = module.variables.get(abi::entry::RPC_CLIENT) {
            self.device.expect_calls(client);
        }
        Ok(Answer::AfterLaunch { id, is_in_background: dispatch.is_in_background })
    }
}

fn describe(options: &Options, arena: String) -> Description {
    let Options { arch, modes, devices, check_maps: checks_maps, .. } = *options;
    let Gpu { wave_size: warp_size, compute_units, threads_per_unit } = arch.typical_gpu();
    let driver = match arch.capabilities().driver {
        targets::Driver::Hsa => Driver::Hsa,
        targets::Driver::Cuda => {
            // `sm_90a` has compute capability 9.0.
            let digits = arch.name.trim_matches(|letter: char| !letter.is_numeric());
            let number: u32 = digits.parse().expect("NVIDIA's architectures are numbered");
            Driver::Cuda { major: number / 10, minor: number % 10 }
        }
    };
    let targets = TargetId { arch, modes }.completions().map(|id| id.to_string()).collect();
    let architecture = arch.to_string();
    Description {
        architecture,
        targets,
        devices,
        checks_maps,
        driver,
        warp_size,
        compute_units,
        threads_per_unit,
        arena,
    }
}
