//! Each switch of the link stage, on and off.

use std::path::Path;

use super::{Project, assert_refused, fixture, kernel, stderr};

/// Checks that `text` is in the output with the settings `with`, and not with `without`.
#[track_caller]
fn assert_decides(input: &Path, extension: &str, text: &str, with: &[&str], without: &[&str]) {
    let has_text =
        |settings| Project::new().linked("gfx90a", input, extension, settings).contains(text);
    assert!(has_text(with), "no `{text}` with {with:?}");
    assert!(!has_text(without), "`{text}` with {without:?}");
}

#[test]
fn slp_packs_lanes_that_alternate_add_and_subtract() {
    let project = Project::new();
    let input = project.device_bitcode("gfx90a", &kernel("butterfly.c"), &["-fno-slp-vectorize"]);
    assert_decides(&input, "s", "v_pk_", &[], &["link.slp=false"]);
}

#[test]
fn the_scalarizer_splits_packed_halves_only_when_this_stage_asks() {
    let project = Project::new();
    let input = project.device_bitcode("gfx90a", &kernel("packed_half.c"), &[]);
    assert_decides(&input, "s", "v_pk_", &[], &["link.scalarizer=true"]);
}

#[test]
fn the_loop_vectorizer_widens_a_loop() {
    let (input, off) = (fixture("arithmetic.ll"), "link.loop-vectorizer=false");
    assert_decides(&input, "ll", "x half>", &["link.slp=false"], &["link.slp=false", off]);
}

#[test]
fn level_0_leaves_calls_alone() {
    let input = fixture("arithmetic.ll");
    assert_decides(&input, "ll", "i32 @helper(i32 %value)", &["link.opt-level=0"], &[]);
}

#[test]
fn the_attributor_proves_attributes() {
    // The standard pipeline and OpenMPOpt would prove them too.
    let bare = ["link.opt-level=0", "link.openmp-opt=false"];
    let with = [bare[0], bare[1], "link.attributor=true"];
    assert_decides(&fixture("arithmetic.ll"), "ll", "nosync", &with, &bare);
}

#[test]
fn openmp_opt_makes_a_generic_kernel_spmd() {
    let project = Project::new();
    let (flags, ours) = (["-mllvm", "-openmp-opt-disable"], "link.spmd-teams=false");
    let input = project.device_bitcode("gfx90a", &kernel("matvec.c"), &flags);
    assert_decides(&input, "ll", "i8 3, i32", &[ours], &[ours, "link.openmp-opt=false"]);
}

#[test]
fn extra_passes_run() {
    let (input, bare) = (fixture("arithmetic.ll"), "link.opt-level=0");
    assert_decides(&input, "ll", "shl i32", &[bare, "link.passes=[\"instcombine\"]"], &[bare]);
}

#[test]
fn llvm_args_reach_code_generation_and_a_misspelt_one_is_refused() {
    let input = fixture("arithmetic.ll");
    let waits = "link.llvm-args=[\"-amdgpu-waitcnt-forcezero\"]";
    let count = |settings| {
        Project::new().linked("gfx90a", &input, "s", settings).matches("s_waitcnt").count()
    };
    assert!(count(&[waits]) > count(&[]));

    let project = Project::new();
    let link = project.link("gfx90a", &input, &["link.llvm-args=[\"-amdgpu-waitcnt-forcezer\"]"]);
    assert_refused(link.args(["-o", "out.s"]), &["link.llvm-args", "amdgpu-waitcnt-forcezero"]);
}

#[test]
fn wide_integers_are_reported_or_refused() {
    let project = Project::new();
    let link =
        |settings| project.link("sm_90", &fixture("wide.ll"), settings).args(["-o", "out.s"]);
    let finding = "`square_wide` uses a 128-bit integer";
    assert!(stderr(&link(&[]).assert().success()).contains(finding));
    assert_refused(link(&["link.max-integer-bits=64"]), &[finding, "link.max-integer-bits"]);
    link(&["link.max-integer-bits=128"]).assert().success().stderr_eq("");
}

#[test]
fn images_carry_their_ir_unless_told_not_to() {
    let project = Project::new();
    for arch in ["gfx1100", "sm_90"] {
        let has_bitcode = |settings| {
            let link = project.link(arch, &fixture("arithmetic.ll"), settings);
            link.args(["-o", "image"]).assert().success();
            let image = std::fs::read(project.path("image")).unwrap();
            assert!(image.starts_with(b"\x7fELF"));
            image.windows(4).any(|bytes| bytes == b"BC\xc0\xde")
        };
        assert!(has_bitcode(&[]) && !has_bitcode(&["link.embed-ir=false"]), "{arch}");
    }
}
