//! What the command says about itself, and `--arch native`.

use snapbox::{cmd::Command, str};

use crate::support::{devicertl, fake_clang};

fn stdout(command: Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn every_command_has_examples_and_completions() {
    let help = stdout(devicertl().arg("--help"));
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = Vec::from_iter(lines.map_while(|line| line.split_whitespace().next()));
    assert!(names.contains(&"doctor"));
    let scripts = ["bash", "zsh", "fish"].map(|sh| stdout(devicertl().args(["completions", sh])));
    for name in names.into_iter().filter(|name| *name != "help") {
        assert!(stdout(devicertl().args([name, "--help"])).contains("Examples:\n"), "{name}");
        assert!(scripts.iter().all(|script| script.contains(name)), "{name}");
    }
    let complete = "\n_devicertl devicertl doc devicertl; echo ${COMPREPLY[*]}";
    let session = format!("COMP_WORDS=(devicertl doc) COMP_CWORD=1\n{}{complete}", scripts[0]);
    Command::new("bash").stdin(session).assert().stdout_eq("doctor\n");
}

#[test]
fn native_is_the_one_kind_of_gpu_that_the_machine_has() {
    let link = |gpus| {
        let clang = fake_clang("22.1.0", gpus);
        devicertl()
            .args(["link", "--arch", "Native", "--runtime", "none", "none.bc", "-o", "-"])
            .env("DEVICERTL_CLANG", clang.path().join("clang"))
            .assert()
            .failure()
    };
    link("").stderr_eq(str!["[..]this machine has no GPU with a driver[..]\n..."]);
    link("sm_90 gfx90a").stderr_eq(str!["[..]name one of gfx90a, sm_90\n..."]);
    let said = link("sm_90 sm_90").get_output().stderr.clone();
    snapbox::assert_data_eq!(
        said,
        str!["[..]none/nvptx64-nvidia-cuda/libompdevice.a is missing[..]\n"]
    );
}
