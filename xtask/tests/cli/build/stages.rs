//! Each setting works in each stage of the runtime's build, and in that stage alone.

use super::{Project, assert_has};

const STAGES: [&str; 3] = ["compile", "optimize", "export"];
/// Leaves the fixture as it is, so that any change is the work of the setting under test.
const IDLE: &str = "--save-temps --set optimize.opt-level=0 --set optimize.attributor=false";

fn project() -> Project {
    let ir = include_str!("../../fixtures/build/switches.ll");
    Project::new(ir, include_str!("../../fixtures/build/switches.txt"))
}

/// `effect` is absent with only the `always` settings in every stage. With `setting` in one stage
/// as well, it first appears in that stage's output.
fn check(setting: &str, always: &[&str], effect: impl Fn(&str) -> bool) {
    let project = project();
    let everywhere = |setting| STAGES.map(|stage| format!("--set {stage}.{setting} "));
    let base = format!("{IDLE} {}", always.iter().flat_map(everywhere).collect::<String>());
    let seen = || STAGES.map(|stage| effect(&project.ir(stage)));
    project.build(&format!("{base} --set link.{setting}"));
    assert_eq!(seen(), [false; 3], "without {setting}");
    for (index, stage) in STAGES.iter().enumerate() {
        project.build(&format!("{base} --set {stage}.{setting}"));
        assert_eq!(seen(), [0, 1, 2].map(|other| other >= index), "with {stage}.{setting}");
    }
}

fn is_vectorized(ir: &str) -> bool {
    ir.contains("store <4 x i8>")
}

#[test]
fn slp() {
    check("slp=true", &[], is_vectorized);
}

#[test]
fn loop_vectorizer() {
    // No width is profitable without an architecture.
    let forced = ["llvm-args=-force-vector-width=4"];
    check("loop-vectorizer=true", &forced, |ir| ir.contains("store <4 x i16>"));
}

#[test]
fn scalarizer() {
    check("scalarizer=true", &[], |ir| !ir.contains("fadd <2 x half>"));
}

#[test]
fn attributor() {
    check("attributor=true", &[], |ir| ir.contains("nosync"));
}

#[test]
fn openmp_opt() {
    check("openmp-opt=true", &[], |ir| ir.matches("call i32 @omp_get_level").count() == 1);
}

#[test]
fn opt_level() {
    check("opt-level=1", &[], |ir| ir.contains("ret i32 42"));
}

#[test]
fn passes() {
    check("passes=instcombine", &[], |ir| ir.contains("ret i32 42"));
}

#[test]
fn llvm_args() {
    check("llvm-args=-force-attribute=unfolded:cold", &["passes=forceattrs"], |ir| {
        ir.contains("cold")
    });
}

#[test]
fn a_process_wide_flag_ends_with_its_stage() {
    let project = project();
    let vectorizes = |stage| {
        project.build(&format!(
            "{IDLE} --set optimize.slp=true --set {stage}.llvm-args=-slp-threshold=999"
        ));
        is_vectorized(&project.ir("export"))
    };
    assert!(vectorizes("compile"));
    assert!(!vectorizes("optimize"));
}

#[test]
fn the_default_pipeline_optimizes_without_slp_and_keeps_packed_vectors() {
    let project = project();
    project.build("--save-temps");
    assert_has(&project.ir("export"), &["ret i32 42", "fadd <2 x half>"]);
    assert!(!is_vectorized(&project.ir("export")));
    project.build("--save-temps --set optimize.slp=true");
    assert!(is_vectorized(&project.ir("export")));
}

#[test]
fn max_integer_bits() {
    let ir = "define void @square(ptr %at) {
        %value = load i128, ptr %at
        %square = mul i128 %value, %value
        store i128 %square, ptr %at
        ret void
    }";
    let project = Project::new(ir, "AN hidden void @square(ptr)");
    let fault = "`square` uses a 128-bit integer";
    assert_has(&project.refusal(""), &[fault, "`optimize.max-integer-bits` is 64"]);
    let raised = "--set optimize.max-integer-bits=128";
    project.build(raised);
    for stage in ["compile", "export"] {
        let refusal = project.refusal(&format!("{raised} --set {stage}.max-integer-bits=64"));
        assert_has(&refusal, &[fault, &format!("`{stage}.max-integer-bits` is 64")]);
    }
}

#[test]
fn lowering_follows_the_sections() {
    let ir = r#"
        @state = internal global i32 5, section "devicertl.team_state"
        define internal i32 @apart() alwaysinline section "devicertl.noinline" {
          %value = load i32, ptr @state
          ret i32 %value
        }
        define i32 @entry(ptr %callback) "target-cpu"="gfx900" section "devicertl.alwaysinline" {
          call void %callback()
          %value = call i32 @apart()
          ret i32 %value
        }"#;
    let project = Project::new(ir, "AN weak hidden i32 @entry(ptr)");
    project.build(IDLE);
    let lowered = project.ir("export");
    assert_has(
        &lowered,
        &[
            "@state = internal addrspace(3) global i32 undef",
            "; Function Attrs: convergent noinline\ndefine internal i32 @apart()",
            "; Function Attrs: alwaysinline convergent\ndefine weak hidden i32 @entry(",
            "= { convergent }",
        ],
    );
    assert!(!lowered.contains("section") && !lowered.contains("target-cpu"), "{lowered}");
}
