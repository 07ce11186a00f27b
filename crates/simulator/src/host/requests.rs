//! What each of the drivers' requests does to the device.

use std::{io, rc::Rc};

use targets::{Arch, Gpu};

use crate::{
    device::{
        self, Device, Executor, Module,
        memory::{Action, Owner},
    },
    error::Error,
    ir,
    options::Options,
    protocol::{Description, Dispatch, Driver, Reply, Request},
};

/// The device, and the modules that are loaded on it, each with its executor.
pub struct Context {
    arch: Arch,
    pub device: Device,
    ir: ir::Loader,
    modules: Vec<(Module, Rc<dyn Executor>)>,
}

pub enum Answer {
    Now(Reply),
    AfterLaunch { id: u64, is_in_background: bool },
}

impl Context {
    pub fn new(options: &Options) -> io::Result<Self> {
        let (arch, device) = (options.arch, Device::new(options)?);
        Ok(Self { arch, device, ir: ir::Loader::new(arch), modules: Vec::new() })
    }

    pub fn has_modules(&self) -> bool {
        !self.modules.is_empty()
    }

    pub fn uses_rpc(&self) -> bool {
        self.modules.iter().any(|(module, _)| module.variables.contains_key("__llvm_rpc_client"))
    }

    pub fn answer(&mut self, request: Request) -> Result<Answer, Error> {
        let memory = self.device.memory();
        Ok(Answer::Now(match request {
            Request::Launch { dispatch } => return self.launch(dispatch),
            Request::Describe => {
                Reply::Description { device: describe(self.arch, memory.arena.path()) }
            }
            Request::Allocate { bytes, is_shared_with_host } => {
                let owner = if is_shared_with_host { Owner::Pinned } else { Owner::Host };
                let address = memory.allocate(bytes, 256, owner, None);
                address.map_or(Reply::Refused, |address| Reply::Address { address })
            }
            Request::Free { address } => {
                memory.free(address, &[Owner::Host, Owner::Pinned])?;
                Reply::Done
            }
            Request::Check { address, bytes } => {
                memory.find(address, bytes, Action::HostCopy)?;
                Reply::Done
            }
            Request::Load { image } => {
                self.modules.push(self.ir.load(&image, memory)?);
                Reply::Module { module: self.modules.len() as u64 - 1 }
            }
            Request::Find { module, name } => {
                let found = self.find(module, &String::from_utf8_lossy(&name));
                found.map_or(Reply::Refused, |(value, bytes)| Reply::Symbol { value, bytes })
            }
            Request::HeapLimit { bytes } => {
                memory.heap_limit = if bytes == 0 { memory.heap_limit } else { bytes };
                Reply::HeapLimit { bytes: memory.heap_limit }
            }
        }))
    }

    /// A kernel's handle has its module's number in the high half, and its own in the low one.
    fn find(&mut self, number: u64, name: &str) -> Option<(u64, u64)> {
        let (module, _) = &self.modules[number as usize];
        if let Some(kernel) = module.kernel(name) {
            return Some((number << 32 | kernel.index as u64, kernel.argument_bytes));
        }
        // NVPTX's code generator adds these for libomptarget to list the constructors in.
        let is_list = name.starts_with("__init_array_") || name.starts_with("__fini_array_");
        let memory = self.device.memory();
        let unused = || Some((memory.allocate(8, 8, Owner::Variable, Some(name))?, 8));
        module.variables.get(name).copied().or_else(|| is_list.then(unused)?)
    }

    fn launch(&mut self, dispatch: Dispatch) -> Result<Answer, Error> {
        let (module, executor) = &self.modules[(dispatch.kernel >> 32) as usize];
        let request = device::Request {
            kernel: module.kernels[dispatch.kernel as u32 as usize].clone(),
            teams: dispatch.teams,
            threads: dispatch.threads,
            dynamic_shared_bytes: dispatch.dynamic_shared_bytes.into(),
            arguments: dispatch.arguments,
        };
        let id = self.device.launch(request, executor.clone())?;
        Ok(Answer::AfterLaunch { id, is_in_background: dispatch.is_in_background })
    }
}

fn describe(arch: Arch, arena: String) -> Description {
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
    let architecture = arch.to_string();
    Description { architecture, driver, warp_size, compute_units, threads_per_unit, arena }
}
