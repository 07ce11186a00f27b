//! What a language's compiler or library lacks on a GPU is named in that language.

use std::{collections::BTreeSet, fs};

use driver::toolchain::Clang;
use snapbox::cmd::Command;

use super::{Project, assert_refused, stderr};
use crate::support::{BINARY, root, runtime};

const KERNEL: &str = "!$omp target teams distribute parallel do";

fn build(project: &Project, arch: &str, name: &str, source: &str) -> Command {
    fs::write(project.path(name), source).unwrap();
    project.cc(arch, &[]).arg(name)
}

#[test]
fn each_entry_point_of_flang_is_exported_or_has_a_fortran_name() {
    let entry_points = |text: &str| {
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        BTreeSet::from_iter(words.filter(|it| it.starts_with("_FortranA")).map(str::to_owned))
    };
    let flang = fs::read(Clang::find().unwrap().tool("flang").unwrap()).unwrap();
    let emitted = entry_points(&String::from_utf8_lossy(&flang));
    let exported = entry_points(&fs::read_to_string(root().join("devicertl/exports.txt")).unwrap());
    assert!(emitted.len() > 1000, "{emitted:?}");
    let mut nameless = Vec::from_iter(emitted.difference(&exported));
    nameless.retain(|symbol| abi::fortran::missing_feature(symbol).is_none());
    assert_eq!(nameless, [""; 0]);
}

#[test]
fn an_undefined_symbol_of_fortran_is_named_with_its_procedure() {
    let source = format!(
        "module dice\ncontains\nsubroutine Roll(x)\n!$omp declare target\ncall random_number(x)\nend\nend\n\
         use dice\nreal x(9)\n{KERNEL} map(x)\ndo i = 1, 9\ncall roll(x(i))\ncall absent(x(i))\nend do\nend\n"
    );
    let words = [
        "`random_number` (`_FortranARandomNumber`), used by `roll`",
        "fill an array on the host",
        "`absent`, used by the kernel at line 10 in `main program`",
        "put `!$omp declare target` in each",
    ];
    for arch in ["gfx90a", "sm_90"] {
        assert_refused(build(&Project::new(), arch, "a.f90", &source), &words);
    }
}

#[test]
fn an_undefined_symbol_of_a_library_is_not_the_users_to_define() {
    let source = "#include <cstdlib>\n#include <iostream>\nint main() {\n#pragma omp target\nstd::cout << rand();\n}\n";
    let project = Project::new();
    let said = stderr(&build(&project, "gfx90a", "a.cpp", source).assert().code(1));
    for words in
        ["`rand` is the C library's", "is the C++ library's", "the kernel at line 4 in `main`"]
    {
        assert!(said.contains(words), "{said}");
    }
    assert!(!said.contains("define each"), "{said}");
}

#[test]
fn what_flang_cannot_compile_has_a_place_and_a_way_round() {
    let body = "do i = 1, 4\nx(i) = i\nend do";
    let cases = [
        ("sm_90", format!("use, intrinsic :: &\r\nIEEE_arithmetic\r\nreal x(4)\n{KERNEL}\n{body}\nend"), 1, "`x /= x`"),
        ("gfx90a", format!("subroutine s(x, n)\nreal x(n)\n{KERNEL} reduction(+: x)\n{body}\nend"), 3, "of constant shape"),
        ("sm_90", format!("real x(4)\n!$omp target teams\nx = 0\n!$omp distribute\n{body}\n!$omp end target teams\nend"), 2, "move them into the loop"),
        ("gfx90a", "!$omp task\n!$omp end task\n!$omp target\n!$omp task\nx = 1\n!$omp end task\n!$omp end target\nend".into(), 4, "statements in turn"),
        ("gfx90a", "!$omp target parallel\n!$omp sections\nx = 1\n!$omp end sections\n!$omp end target parallel\nend".into(), 2, "statements in turn"),
        ("sm_90", "!$omp target parallel do ordered(1)\ndo i = 1, 4\n!$omp ordered depend(source)\nend do\nend".into(), 3, "without a number"),
        ("sm_90", "subroutine pick(x)\n!$omp single\nx = 1\n!$omp end single copyprivate(x)\nend\n!$omp parallel private(x)\n!$omp single\n!$omp end single copyprivate(x)\n!$omp end parallel\n!$omp target parallel\ncall pick(x)\n!$omp end target parallel\nend".into(), 2, "set a shared variable"),
        ("sm_90", format!("real x(4)\n!$omp target teams distribute lastprivate(i)\n{body}\nend"), 2, "assign a shared variable"),
        ("sm_90", format!("real x(4)\n!$omp target\n!$omp parallel loop\n{body}\n!$omp end target\nend"), 3, "write `parallel do`"),
        ("sm_90", format!("real x(4)\n!$omp target\n!$omp teams loop reduction(+: x)\n{body}\n!$omp end target\nend"), 3, "distribute parallel do"),
        ("sm_90", "complex v, w\n!$omp target\n!$omp atomic capture\nw = v\nv = 1\n!$omp end atomic\n!$omp end target\nend".into(), 3, "use `critical`"),
        ("sm_90", "!$omp target teams\n!$omp parallel masked\n!$omp end parallel masked\n!$omp end target teams\nend".into(), 2, "directives apart"),
        ("sm_90", "!$omp target\n!$omp flush release\n!$omp end target\nend".into(), 2, "leave it out"),
        ("sm_90", format!("real x(4)\n!$omp target teams\n!$omp distribute parallel do\n{body}\ndo j = 1, n\nx(j) = 0\nend do\n!$omp end target teams\nend"), 2, "move them into the loop"),
        ("gfx90a", format!("real x(4)\n!$omp target parallel\n!$omp do simd reduction(+: x)\n{body}\n!$omp end target parallel\nend"), 3, "leave out `simd`"),
    ];
    for (arch, source, line, way_round) in cases {
        let project = Project::new();
        let said = stderr(
            &build(&project, arch, "a b.f90", &source)
                .args(["-c", "-fopenmp-version=52"])
                .assert()
                .code(1),
        );
        let (_, error) = said.split_once("error: ").unwrap();
        assert!(
            error.contains(&format!("a b.f90:{line}: flang 22")) && error.contains(way_round),
            "{said}"
        );
        assert!(!error.contains("\\C3"), "the folder's name is garbled: {said}");
        assert_eq!(error.matches("flang 22").count(), 1, "{said}");
        assert!(!project.path("a b.o").exists());
    }
}

#[test]
fn flangs_own_errors_reach_the_user_as_they_are() {
    let project = Project::new();
    let source =
        "implicit none\n!$omp target\n!$omp task\nx = 1\n!$omp end task\n!$omp end target\nend";
    let said = stderr(&build(&project, "gfx90a", "a.f90", source).assert().code(1));
    assert!(
        said.contains("No explicit type declared for 'x'") && !said.contains("flang 22"),
        "{said}"
    );
}

#[test]
fn make_builds_fortran_with_c_and_cxx_and_a_shared_library() {
    let files = [
        (
            "halve.c",
            "#pragma omp declare target\nfloat halve(float x) { return x / 2; }\n#pragma omp end declare target\n",
        ),
        (
            "most.cpp",
            "#include <algorithm>\n#pragma omp declare target\nextern \"C\" float most(float a, float b) { return std::max(a, b); }\n#pragma omp end declare target\n",
        ),
        (
            "fill.f90",
            &format!(
                "module filling\ncontains\nsubroutine fill(x)\nreal x(9)\n{KERNEL} map(x)\ndo i = 1, 9\nx(i) = log(exp(real(i)))\nend do\nend\nend\n"
            ),
        ),
        (
            "main.f90",
            &format!(
                "use filling\ninterface\nreal function halve(x) bind(c)\n!$omp declare target\nvalue x\nend\n\
            real function most(a, b) bind(c)\n!$omp declare target\nvalue a, b\nend\nend interface\n\
            real x(9)\ncall fill(x)\ns = 0\n{KERNEL} reduction(+: s)\ndo i = 1, 9\ns = s + most(halve(x(i)), 1.0)\nend do\n\
            if (abs(s - 23) < 1e-4) print '(a)', 'PASS'\nend\n"
            ),
        ),
        (
            "Makefile",
            "a.out: main.o halve.o most.o libfill.so\n\t$(CC) flang $(FLAGS) $(filter %.o,$^) -L. -lfill '-Wl,-rpath,$$ORIGIN'\n\
            libfill.so: fill.o\n\t$(CC) flang $(FLAGS) -shared $< -o $@\nmain.o: fill.o\n\
            %.o: %.f90\n\t$(CC) $(FLAGS) -c $<\n%.o: %.c\n\t$(CC) $(FLAGS) -c $<\n%.o: %.cpp\n\t$(CC) $(FLAGS) -c $<\n",
        ),
    ];
    for (arch, level) in [("sm_90", "-O1 -g"), ("sm_90", "-O0"), ("gfx1100", "-O2")] {
        let project = Project::new();
        files.iter().for_each(|(name, text)| fs::write(project.path(name), text).unwrap());
        Command::new("make")
            .current_dir(project.path(""))
            .arg(format!("CC='{BINARY}' cc --runtime '{}' --", runtime().display()))
            .arg(format!("FLAGS={level} -fPIC --offload-arch={arch}"))
            .assert()
            .success();
        project.assert_passes(arch);
    }
}

#[test]
fn a_debug_build_for_nvidia_takes_several_fortran_files_with_kernels() {
    let (project, names) = (Project::new(), ["one", "two", "three"]);
    for name in names {
        let source = format!(
            "module of_{name}\nreal :: step_{name} = 2\n!$omp declare target(step_{name})\nend\n\
             subroutine {name}(x)\nuse of_{name}\n{KERNEL} reduction(+: x)\n\
             do i = 1, 9\nx = x + i * step_{name}\nend do\nend\n"
        );
        fs::write(project.path(&format!("{name}.f90")), source).unwrap();
    }
    let main =
        "x = 0\ncall one(x)\ncall two(x)\ncall three(x)\nif (x == 270) print '(a)', 'PASS'\nend\n";
    let command = build(&project, "sm_90", "main.f90", main).args(["-O0", "-g"]);
    command.args(names.map(|name| format!("{name}.f90"))).assert().success();
    project.assert_passes("sm_90");
}
