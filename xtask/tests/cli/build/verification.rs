//! A bad fixture for each check, beside the nearest good one.

use driver::{
    exports::ExportList,
    verify::{self, Fault},
};
use pipeline_config::{Plan, Source};
use targets::Family;

use super::{ANSWER, ANSWER_LIST, Project, assert_has};

#[test]
fn a_missing_export() {
    let project = Project::new(ANSWER, "AN hidden i32 @answer()\nN hidden void @question()");
    project.build("");
    let refusal = super::fail(&mut project.command("--target nvptx"));
    assert_has(&refusal, &["missing export `question`", "exports.txt:2"]);
    assert_has(&project.refusal("--set runtime.exports=named"), &["missing export `named`"]);
}

#[test]
fn a_wrong_signature() {
    let ir = "@flag = addrspace(1) global i32 0
        define i8 @narrow(i16 zeroext %a, i16 %b) {
          ret i8 0
        }";
    let good = "A global @flag = addrspace(1) global i32 0
        A hidden signext i8 @narrow(i16 zeroext, i16 signext)";
    let project = Project::new(ir, good);
    project.build("--save-temps");
    let extended =
        regex_lite::Regex::new(r"signext i8 @narrow\(i16 .*zeroext .*i16 .*signext").unwrap();
    assert!(extended.is_match(&project.ir("export")));
    for (right, wrong, name) in [
        ("signext i8", "i32", "narrow"),
        ("i16 zeroext", "i16 signext", "narrow"),
        ("i16 signext", "i64", "narrow"),
        ("signext)", "signext, ...)", "narrow"),
        ("addrspace(1)", "addrspace(4)", "flag"),
    ] {
        project.write("exports.txt", good.replace(right, wrong));
        assert_has(
            &project.refusal(""),
            &[&format!("wrong signature for `{name}`"), wrong.trim_start_matches("signext, ")],
        );
    }
}

/// `export` leaves nothing to leak, so the check is given a module that has not been through it.
#[test]
fn a_leaked_symbol() {
    let list = ExportList::parse(&Source::new("list", ANSWER_LIST), Family::Amdgpu).unwrap();
    let context = llvm::Context::new();
    let ir = format!("{ANSWER} @helper = hidden global i32 0");
    let module = context.parse("leaky", ir.as_bytes()).unwrap();
    let faults =
        || verify::runtime(&context, &module, Family::Amdgpu, &list, &Plan::default()).unwrap();
    assert_eq!(faults(), [Fault::Leaked("helper".into())]);

    let project = Project::new(&ir, ANSWER_LIST);
    project.build("--save-temps");
    assert!(
        project.ir("optimize").contains("@helper") && !project.ir("export").contains("@helper")
    );
}

#[test]
fn an_undefined_symbol() {
    let ir = "declare i32 @elsewhere()
        define i32 @answer() {
          %value = call i32 @elsewhere()
          ret i32 %value
        }";
    let project = Project::new(ir, ANSWER_LIST);
    assert_has(&project.refusal(""), &["undefined symbol `elsewhere`, used by `answer`"]);
    project.write("exports.txt", format!("{ANSWER_LIST}A import i32 @elsewhere()"));
    project.build("");
    assert_eq!(project.manifest().targets[&Family::Amdgpu].imports, ["elsewhere"]);
}

#[test]
fn a_barrier_or_shuffle_that_is_not_convergent() {
    for operation in [
        "call void @llvm.amdgcn.s.barrier()",
        "%got = call i32 @llvm.amdgcn.ds.bpermute(i32 %lane, i32 %lane)\nstore i32 %got, ptr %out",
        r#"call void asm sideeffect "s_barrier", ""()"#,
    ] {
        let ir = format!(
            "define internal void @inner(i32 %lane, ptr %out) noinline {{
               {operation}
               ret void
             }}
             define void @outer(i32 %lane, ptr %out) {{
               call void @inner(i32 %lane, ptr %out)
               ret void
             }}"
        );
        let project = Project::new(&ir, "A hidden void @outer(i32, ptr)");
        project.build("");
        let refusal = project.refusal(
            "--set export.passes=forceattrs --set export.llvm-args=-force-remove-attribute=outer:convergent",
        );
        assert_has(&refusal, &["`outer` reaches", "is not convergent"]);
    }
}

#[test]
fn a_vector_access_to_team_state() {
    let ir = r#"@state = global [8 x i32] zeroinitializer, section "devicertl.team_state", align 16
        define <2 x i32> @swap(i64 %index, i64 %other, <2 x i32> %new) {
          %from = getelementptr i32, ptr @state, i64 %index
          %old = load <2 x i32>, ptr %from
          %to = getelementptr i32, ptr @state, i64 %other
          store <2 x i32> %new, ptr %to
          ret <2 x i32> %old
        }"#;
    let project = Project::new(ir, "AN hidden <2 x i32> @swap(i64, i64, <2 x i32>)");
    assert_has(&project.refusal(""), &["vector access to team state `state` in `swap`"]);
    project.build("--set optimize.slp=true");
    project.build("--set optimize.scalarizer=true");
}
