//! What `link` takes, keeps and refuses.

use std::fs;

use super::{Project, assert_refused, fixture, llvm_tool};

#[test]
fn only_what_the_host_can_look_up_stays_visible() {
    let ir = Project::new().linked("sm_90", &fixture("arithmetic.ll"), "ll", &[]);
    assert!(ir.contains("@host_visible =") && ir.contains("@entry("), "{ir}");
    assert!(!ir.contains("@device_only") && !ir.contains("@helper"), "{ir}");
}

#[test]
fn text_saved_on_windows_links_as_clean_text_does() {
    let project = Project::new();
    let clean = fs::read_to_string(fixture("arithmetic.ll")).unwrap();
    fs::write(project.path("saved.LL"), format!("\u{feff}{}", clean.replace('\n', "\r\n")))
        .unwrap();
    let assembly = |input| project.linked("GFX90A", input, "s", &[]);
    assert_eq!(assembly(&project.path("saved.LL")), assembly(&fixture("arithmetic.ll")));
}

#[test]
fn an_undefined_symbol_is_named_with_its_caller_until_an_archive_has_it() {
    let project = Project::new();
    let caller = project.device_bitcode("sm_90", &fixture("caller.cpp"), &[]);
    let link = || project.link("sm_90", &caller, &[]).args(["-o", "out.ll"]);
    fs::write(project.path("out.ll"), "the last good output").unwrap();
    assert_refused(link(), &["`scale(int)`, used by `scale_twice(int)`", "declare target"]);
    assert_eq!(fs::read_to_string(project.path("out.ll")).unwrap(), "the last good output");

    let callee = project.device_bitcode("sm_90", &fixture("callee.cpp"), &[]);
    let archive = llvm_tool("llvm-ar").arg("rc").arg(project.path("lib.a"));
    archive.arg(fixture("arithmetic.ll")).arg(callee).assert().success();
    link().arg("lib.a").assert().success();
    let ir = fs::read_to_string(project.path("out.ll")).unwrap();
    assert!(ir.contains("@factor") && !ir.contains("@host_visible"), "{ir}");
}

#[test]
fn foreign_and_damaged_inputs_are_refused_by_name() {
    let project = Project::new();
    let bitcode = project.device_bitcode("gfx90a", &fixture("callee.cpp"), &[]);
    let link = |arch, input: &str| project.link(arch, input.as_ref(), &[]).args(["-o", "out"]);
    for arch in ["gfx1100", "sm_90"] {
        assert_refused(link(arch, "gfx90a.callee"), &["gfx90a.callee was built for gfx90a", arch]);
    }

    let host = llvm_tool("clang").arg("-c").arg(fixture("callee.cpp")).arg("-o");
    host.arg(project.path("host.o")).assert().success();
    assert_refused(link("gfx90a", "host.o"), &["host.o is not device code", "devicertl cc"]);

    let whole = fs::read(bitcode).unwrap();
    let damaged: [(&str, &[u8]); 4] = [
        ("short.bc", &whole[..whole.len() / 2]),
        ("empty.bc", b""),
        ("short.a", b"!<arch>\nname"),
        ("short.o", b"\x7fELF\x02"),
    ];
    for (name, bytes) in damaged {
        fs::write(project.path(name), bytes).unwrap();
        assert_refused(link("gfx90a", name), &[name]);
    }
    assert_refused(link("gfx90a", "missing.bc"), &["`missing.bc`: No such file"]);
}

#[test]
fn a_trap_in_the_middle_of_a_kernel_does_not_stop_the_back_end() {
    let input = fixture("../workarounds/simulated-trap.ll");
    for level in ["link.opt-level=0", "link.opt-level=3"] {
        let project = Project::new();
        project.link("gfx1100", &input, &[level]).args(["-o", "image"]).assert().success();
        assert!(project.linked("gfx1100", &input, "s", &[level]).contains("s_trap"));
    }
}

#[test]
fn a_malloc_in_a_loop_does_not_grow_the_stack() {
    let project = Project::new();
    // This architecture cannot grow its stack, so the link fails if the code would.
    let build =
        || project.cc("sm_50", &["link.defer-optimization=false"]).arg(fixture("malloc_in_loop.c"));
    build().assert().success();
    assert_refused(
        build().args(["-Xclang=-mllvm", "-Xclang=-max-heap-to-stack-size=128"]),
        &["sm_52"],
    );
}
