//! Takes what the rewrites ask of a kernel's launches from the device links to the host's.
//!
//! clang's wrapper runs all of them in one go. So the host link is given one more input, which is an empty
//! linker script until a device link has compiled `steer.c` into it.

use std::{
    collections::BTreeMap,
    env,
    fmt::Write,
    path::{Path, PathBuf},
    process::Command,
};

use fs_err as fs;
use rewrite::launch::{Request, Teams};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::{Observer, Result, files, process, scratch_folder};

/// Names the folder that the links share.
const FOLDER_VARIABLE: &str = "DEVICERTL_LAUNCHES";
const STATE: &str = "state.json";
const INPUT: &str = "launches.o";

#[derive(Serialize, Deserialize)]
struct State {
    clang: PathBuf,
    /// `--target=…`, if the wrapper was told the host's.
    target: Option<String>,
    /// Those of each device link so far.
    requests: Vec<Vec<Request>>,
}

/// Adds that input to the `wrapper`'s command. The result has to outlive that.
pub(super) fn offer(wrapper: &mut Command, llvm_bin: &Path) -> Result<TempDir> {
    let folder = scratch_folder()?;
    let triple = wrapper.get_args().find_map(|it| it.to_str()?.strip_prefix("--host-triple="));
    let target = triple.map(|triple| format!("--target={triple}"));
    let state = State { clang: llvm_bin.join("clang"), target, requests: Vec::new() };
    state.save(folder.path())?;
    fs::write(folder.path().join(INPUT), "/* No kernel asks for anything. */\n")?;
    wrapper.env(FOLDER_VARIABLE, folder.path()).arg(folder.path().join(INPUT));
    // Before glibc 2.34, `dlsym` is not in the C library.
    wrapper.args(["--push-state", "--as-needed", "-ldl", "--pop-state"]);
    Ok(folder)
}

/// Does nothing in a device link that is not part of a host link.
pub(super) fn pass_on(requests: Vec<Request>) -> Result<()> {
    let Some(folder) = env::var_os(FOLDER_VARIABLE).map(PathBuf::from) else { return Ok(()) };
    let _held = files::lock(&folder.join("lock"))?;
    let mut state: State =
        serde_json::from_slice(&fs::read(folder.join(STATE))?).map_err(std::io::Error::from)?;
    state.requests.push(requests);
    state.save(&folder)?;
    let merged = merge(&state.requests);
    if merged.is_empty() {
        return Ok(());
    }
    fs::write(folder.join("requests.h"), table(&merged))?;
    fs::write(folder.join("steer.c"), include_str!("steer.c"))?;
    let mut command = Command::new(&state.clang);
    command.current_dir(&folder).args(&state.target);
    command.args(["--no-default-config", "-c", "-O1", "-fPIC", "steer.c"]);
    process::run(command.args(["-o", INPUT]), Observer::SILENT).map(drop)
}

impl State {
    fn save(&self, folder: &Path) -> Result<()> {
        Ok(fs::write(folder.join(STATE), serde_json::to_vec(self).map_err(std::io::Error::from)?)?)
    }
}

/// The host cannot tell which architecture it launches on. So it starts the most teams that any asks for,
/// and fewer than libomptarget would only if all ask for that.
fn merge(links: &[Vec<Request>]) -> Vec<Request> {
    let mut by_kernel = BTreeMap::<&str, Vec<&Request>>::new();
    links.iter().flatten().for_each(|it| by_kernel.entry(&it.kernel).or_default().push(it));
    let merged = by_kernel.into_iter().map(|(kernel, all)| {
        let asked = Vec::from_iter(all.iter().filter_map(|it| it.teams));
        let most = asked.iter().copied().max_by_key(|it| it.count);
        Request {
            kernel: kernel.into(),
            lifts_thread_limit: all.iter().any(|it| it.lifts_thread_limit),
            teams: most.filter(|it| it.iterations == 1 || asked.len() == links.len()),
        }
    });
    merged.collect()
}

fn table(requests: &[Request]) -> String {
    let (mut regions, mut rows) = (String::new(), String::new());
    for (index, Request { kernel, lifts_thread_limit, teams }) in requests.iter().enumerate() {
        // In octal, so that any name stays one string.
        let name = String::from_iter(kernel.bytes().map(|byte| format!("\\{byte:03o}")));
        let Teams { count, iterations } = teams.unwrap_or(Teams { count: 0, iterations: 0 });
        let lifts = u8::from(*lifts_thread_limit);
        let declaration = format!("extern const char region{index} __asm__(\".{name}.region_id\")");
        writeln!(regions, "{declaration} __attribute__((weak));").expect("a string takes it");
        writeln!(rows, "  {{&region{index}, {lifts}, {count}, {iterations}}},")
            .expect("a string takes it");
    }
    format!("{regions}static const struct Request requests[] = {{\n{rows}}};\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(count: u32, iterations: u32) -> Vec<Request> {
        let teams = Some(Teams { count, iterations });
        vec![Request { kernel: "k".into(), lifts_thread_limit: false, teams }]
    }

    #[test]
    fn no_architecture_gets_fewer_teams_than_it_asked_for() {
        assert_eq!(merge(&[request(2048, 1), vec![], request(3328, 1)]), request(3328, 1));
        assert_eq!(merge(&[request(2112, 128), request(2112, 128)]), request(2112, 128));
        assert_eq!(merge(&[request(2112, 128), vec![]])[0].teams, None);
    }
}
