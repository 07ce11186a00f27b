//! What the device knows of the code that it runs.

use std::{collections::HashMap, rc::Rc};

use super::{memory::SharedLayout, source::SourceMap};

/// A device image that has been loaded.
pub struct Module {
    pub kernels: Vec<Rc<Kernel>>,
    /// The address and the size of each variable in global memory.
    pub variables: HashMap<String, (u64, u64)>,
}

pub struct Kernel {
    /// Its place among its module's kernels.
    pub index: usize,
    pub name: String,
    pub argument_bytes: u64,
    pub shared: Rc<SharedLayout>,
    /// The bytes at the start of shared memory whose variables have fixed addresses.
    pub fixed_shared_bytes: u64,
    /// The number of teams, if the program names it whatever the size of its work.
    pub fixed_teams: Option<u64>,
    pub source: Rc<dyn SourceMap>,
}

impl Module {
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().map(Rc::as_ref).find(|kernel| kernel.name == name)
    }
}
