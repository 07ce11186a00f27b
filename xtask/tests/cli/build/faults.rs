//! Builds that fail, are killed or run at once, and the cache.

use std::{
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Command, Stdio},
    thread,
    time::Instant,
};

use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};
use targets::Family;

use super::{ANSWER, ANSWER_LIST, Project, assert_has, contents, fail, succeed};
use crate::support;

/// Options that give two different runtimes.
const VARIANTS: [&str; 2] = ["", "--set optimize.opt-level=0 --set optimize.attributor=false"];

#[test]
fn a_killed_build_leaves_a_whole_folder() {
    let project = Project::answer();
    let timed = |variant| {
        let start = Instant::now();
        succeed(&mut project.command(variant));
        (start.elapsed(), project.manifest())
    };
    let (cold, cached) = (VARIANTS.map(timed), VARIANTS.map(timed));
    assert_ne!(cold[0].1.files, cold[1].1.files);

    let mut runner = TestRunner::deterministic();
    for round in 0..20 {
        // A build from the cache spends much of its time on the folder, which is the risky part.
        let (extra, duration) =
            if round % 4 == 0 { ("--timings", cold[0].0) } else { ("", cached[0].0) };
        let other = usize::from(project.manifest() == cold[0].1);
        let mut command = project.command(&format!("{} {extra}", VARIANTS[other]));
        command.env("TMPDIR", project.path("")).stdout(Stdio::null()).stderr(Stdio::null());
        let mut build = command.process_group(0).spawn().unwrap();
        thread::sleep(duration.mul_f64((0.0..1.1_f64).new_tree(&mut runner).unwrap().current()));
        build.kill().unwrap();
        build.wait().unwrap();
        assert!(cold.iter().any(|(_, manifest)| *manifest == project.manifest()), "round {round}");
    }
    succeed(&mut project.command("--debug"));
    let names = fs::read_dir(project.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().contains("draft")).count(), 0);
}

#[test]
fn builds_at_once_leave_one_of_them() {
    let project = Project::answer();
    thread::scope(|scope| {
        for variant in VARIANTS.repeat(2) {
            let project = &project;
            scope.spawn(move || (0..3).for_each(|_| _ = project.build(variant)));
        }
    });
    assert_eq!(contents(&project.path("out")).len(), project.manifest().files.len() + 2);
}

#[test]
fn a_failed_build_or_a_full_disk_leaves_the_last_good_output() {
    let project = Project::answer();
    VARIANTS.iter().for_each(|variant| _ = project.build(variant));
    let good = contents(&project.path("out"));

    // A limit on the size of files makes writes fail part of the way through, as a full disk does.
    let build = project.command("--target amdgpu");
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, "sh", support::BINARY]);
    limited.args(build.get_args()).current_dir(project.path(""));
    assert_has(
        &fail(limited.env("DEVICERTL_CACHE_DIR", project.path("cache"))),
        &["failed to write", "File too large"],
    );
    assert!(contents(&project.path("out")) == good);

    project.write("runtime.ll", ANSWER.replace("answer", "other"));
    project.refusal("");
    assert!(contents(&project.path("out")) == good);
}

#[test]
fn the_users_own_files_in_the_folder_are_kept() {
    let project = Project::answer();
    project.write("out/notes/mine.txt", "mine");
    for variant in VARIANTS {
        project.build(variant);
    }
    // An empty folder of the user's rules out swapping, so these take the other way in.
    fs::create_dir(project.path("out/empty")).unwrap();
    let before = project.manifest();
    project.build("");
    assert_ne!(project.manifest(), before);
    assert!(project.path("out/empty").is_dir() && project.read("out/notes/mine.txt") == "mine");
}

#[test]
fn an_unchanged_build_touches_nothing_and_a_damaged_output_is_restored() {
    let project = Project::answer();
    let archive = project.path("out/amdgcn-amd-amdhsa/libompdevice.a");
    assert_has(&project.build(""), &["Built"]);
    let (inode, good) = (archive.metadata().unwrap().ino(), project.manifest());
    assert_has(&project.build("--set link.slp=false"), &["Fresh", "give it to `cc` or `link`"]);
    assert_eq!(archive.metadata().unwrap().ino(), inode);
    fs::write(&archive, "damaged").unwrap();
    project.build("");
    assert_eq!(project.manifest(), good);
}

#[test]
fn a_damaged_cache_entry_is_rebuilt() {
    let project = Project::answer();
    project.build("");
    let good = project.manifest();
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| *bytes.last_mut().unwrap() ^= 1,
    ];
    for damage in damages {
        for (name, mut bytes) in contents(&project.path("cache")) {
            damage(&mut bytes);
            fs::write(project.path("cache").join(name), bytes).unwrap();
        }
        assert_has(&project.build(""), &["Built"]);
        assert_eq!(project.manifest(), good);
    }
}

#[test]
fn any_change_misses_the_cache() {
    let project = Project::answer();
    project.build("");
    for change in [
        "--debug",
        "--set runtime.heap-bytes=4096",
        "--set compile.opt-level=1",
        "--set export.slp=true",
    ] {
        assert_has(&project.build(change), &["Built"]);
    }
    assert_has(&project.build(""), &["Fresh"]);
    project.write("runtime.ll", ANSWER.replace("42", "43"));
    assert_has(&project.build(""), &["Built"]);
    project.write("exports.txt", ANSWER_LIST.replace("hidden", "weak hidden"));
    assert_has(&project.build(""), &["Built"]);

    project.write("more.c", "#include \"value.h\"\nint omp_get_num_procs(void) { return VALUE; }");
    let clang = driver::toolchain::Clang::find().unwrap().tool("clang").unwrap();
    for (header, version) in [("1", "22.1.0"), ("2", "22.1.0"), ("2", "22.1.1")] {
        project.write("value.h", format!("#define VALUE {header}"));
        let script = format!(
            r#"[ "$1" = --version ] && echo clang version {version} || exec '{}' "$@""#,
            clang.display()
        );
        let wrapper = support::fake_tool(&project.path(""), "clang", &script);
        let mut build = project.command("--target amdgpu --source more.c");
        build.env("DEVICERTL_CLANG", wrapper);
        assert_has(&succeed(&mut build), &["Built"]);
        assert_has(&succeed(&mut build), &["Fresh"]);
    }
}

#[test]
fn a_family_that_is_left_out_stays_only_while_it_is_current() {
    let project = Project::answer();
    succeed(&mut project.command("--target NVPTX"));
    project.build("");
    assert_eq!(Vec::from_iter(project.manifest().targets.into_keys()), Family::ALL);
    assert_has(&project.build("--debug"), &["removing the nvptx runtime"]);
    assert!(!project.path("out/nvptx64-nvidia-cuda/libompdevice.a").exists());
    assert!(!project.read("out/clang.cfg").contains("nvptx"));
}
