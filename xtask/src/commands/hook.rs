//! What the tool does when clang starts it under the name of a linker.

use std::{env, process::ExitCode};

use driver::{
    Observer,
    link::hook::{Hook, Role},
    process::exit_code,
};

use super::link::show_timings;
use crate::{
    options::{MessageFormat, OutputArgs},
    ui::Ui,
};

pub fn main(role: Role) -> ExitCode {
    let hook = role.hook();
    let ui = Ui::new(hook.as_ref().map_or(OutputArgs::default(), |hook| OutputArgs {
        verbose: hook.verbose,
        message_format: if hook.json_messages { MessageFormat::Json } else { MessageFormat::Human },
    }));
    ui.finish(hook.and_then(|hook| link(role, &hook, &ui)).map_err(Into::into))
}

fn link(role: Role, hook: &Hook, ui: &Ui) -> driver::Result<ExitCode> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let observer = Observer(&|event| ui.observe(event));
    match role {
        Role::HostLinker { folder } => {
            let done = hook.link_host(&folder, &arguments, observer)?;
            if let Some((timings, path)) = done.timings {
                show_timings(&timings, &path, ui);
            }
            Ok(exit_code(done.status).into())
        }
        Role::DeviceLinker { family, .. } => {
            for remark in hook.link_device(family, &arguments, observer)? {
                ui.status("remark:", remark);
            }
            Ok(ExitCode::SUCCESS)
        }
    }
}
