//! Has other processes read code for a report, so that a damaged file cannot crash the tool.

use std::path::PathBuf;

use llvm::Inventory;
use pipeline_config::{Plan, Settings, Stage};
use serde::{Deserialize, Serialize};
use targets::Family;
use xshell::{Shell, cmd};

use crate::{
    Error, Observer, Result,
    toolchain::{Clang, Vendors},
    worker::{Job, Worker},
};

/// The machine code of a device image, as `llvm-objdump` or `nvdisasm` lists it.
pub fn disassemble(family: Family, image: &[u8], observer: Observer<'_>) -> Result<String> {
    let (tool, flags) = match family {
        Family::Amdgpu => (Clang::find()?.tool("llvm-objdump")?, ["--disassemble"].as_slice()),
        // The data-flow analysis only labels jump targets, and takes long.
        Family::Nvptx => {
            (Vendors::find().cuda_tool("nvdisasm")?, ["-c", "--no-dataflow"].as_slice())
        }
    };
    let file = tempfile::NamedTempFile::new()?;
    fs_err::write(&file, image)?;
    let (shell, path) = (Shell::new()?, file.path());
    let command = cmd!(shell, "{tool} {flags...} {path}");
    observer.command(&command);
    // nvdisasm warns of each jump table in a linked cubin, which is nothing that a user can act on.
    let listing = Observer::SILENT.run(command)?;
    Ok(String::from_utf8_lossy(&listing).into_owned())
}

/// What a file of bitcode defines.
pub fn inventory(family: Family, bitcode: PathBuf, observer: Observer<'_>) -> Result<Inventory> {
    let plan = &Plan::load(None, &[])?;
    let worker = Worker { plan, stage: Stage::Export, family, time_passes: false, observer };
    match worker.run(&TakeInventory(bitcode.clone())) {
        Err(Error::Crash { status, .. }) => {
            let (name, cause) = (bitcode.display().to_string(), format!("LLVM stopped ({status})"));
            Err(llvm::Error::Bitcode { name, cause }.into())
        }
        outcome => Ok(outcome?.0),
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TakeInventory(PathBuf);

impl Job for TakeInventory {
    const NAME: &str = "inventory";
    type Output = Inventory;

    fn run(self, _: &Settings) -> Result<Inventory> {
        Ok(llvm::Context::new().read(&self.0)?.inventory())
    }
}
