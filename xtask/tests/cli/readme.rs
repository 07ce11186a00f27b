//! The README's commands, as they are written there.

use std::{fs, os::unix::fs::symlink};

use cargo_metadata::{MetadataCommand, Package};
use snapbox::cmd::Command;

use crate::support::{BINARY, fake_tool, root};

/// The README's blocks of shell commands.
fn blocks() -> Vec<String> {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    readme.split("```").filter_map(|part| part.strip_prefix("sh\n")).map(String::from).collect()
}

#[test]
fn the_first_screen_ends_in_a_program_that_passes() {
    let folder = tempfile::tempdir().unwrap();
    let (bin, checkout) = (folder.path().join("bin"), folder.path().join("checkout"));
    [&bin, &checkout].iter().for_each(|path| fs::create_dir(path).unwrap());
    for name in ["crates", "devicertl", "targets", "examples"] {
        symlink(root().join(name), checkout.join(name)).unwrap();
    }
    // `cargo xtask` is the binary under test, and it installs nothing.
    let script = format!(
        "case \"$1 $2\" in
           'xtask setup') shift; exec \"$BINARY\" \"$@\" --dry-run ;;
           xtask*) shift; exec \"$BINARY\" \"$@\" ;;
           *) exec '{}' \"$@\" ;;
         esac",
        env!("CARGO")
    );
    fake_tool(&bin, "cargo", &script);
    fs::write(checkout.join("Cargo.toml"), "[workspace]\n").unwrap();

    let session = format!("PATH=$FAKES:$PATH\n{}", blocks()[..2].concat());
    let shell = Command::new("sh").args(["-ec", &session]).current_dir(&checkout);
    let done = shell.env("FAKES", bin).env("BINARY", BINARY).env_remove("CARGO_TARGET_DIR");
    done.assert().success().stdout_eq("PASS\n...\n[..]SPMD[..]\n...");
    assert!(checkout.join("target/devicertl/clang.cfg").is_file());
}

#[test]
fn ci_runs_the_test_command() {
    let script = fs::read_to_string(root().join(".ci/run")).unwrap();
    let command = blocks().into_iter().find(|block| block.contains("cargo test")).unwrap();
    for part in command.trim().split(" && ") {
        assert!(script.contains(&format!("\nstep {part}\n")), "{part}");
    }
}

/// `cargo install --git` is given no package, so it needs there to be only one.
#[test]
fn the_guide_installs_the_only_executable() {
    let workspace = MetadataCommand::new().current_dir(root()).no_deps().exec().unwrap();
    let has_executable = |package: &&Package| package.targets.iter().any(|it| it.is_bin());
    let packages = Vec::from_iter(workspace.packages.iter().filter(has_executable));
    let [package] = packages[..] else { panic!("{} packages have executables", packages.len()) };
    let folder = package.manifest_path.parent().unwrap().strip_prefix(root()).unwrap();
    let guide = fs::read_to_string(root().join("docs/guide.md")).unwrap();
    assert!(guide.contains(&format!("\ncargo install --locked --path {folder}\n")));
}
