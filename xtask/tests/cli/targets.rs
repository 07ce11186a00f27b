//! The files of `targets/` agree with LLVM.

use std::{collections::BTreeSet, process::Command};

use driver::toolchain::Clang;
use targets::{Arch, Family};

#[test]
fn each_data_layout_is_the_back_ends() {
    for family in Family::ALL {
        let machine = driver::stage::family_machine(family).unwrap();
        assert_eq!(machine.data_layout(), family.description().data_layout);
    }
}

#[test]
fn the_architectures_are_those_that_llvm_knows() {
    for family in Family::ALL {
        let mut clang = Command::new(Clang::find().unwrap().tool("clang").unwrap());
        let list = clang.args(["--print-supported-cpus", "-nogpulib"]);
        let list = list.arg(format!("--target={}", family.triple())).output().unwrap().stderr;
        let list = String::from_utf8(list).unwrap();
        let names = list.lines().filter_map(|line| line.strip_prefix('\t'));
        let names = names.filter(|name| !name.starts_with("generic"));
        let known: BTreeSet<_> = names.map(|name| Arch::parse(name).unwrap()).collect();
        assert_eq!(known, Arch::all().filter(|arch| arch.family == family).collect());
    }
}

#[test]
fn a_name_may_have_any_letter_case_and_a_wrong_one_gets_the_nearest() {
    let parse = |name| Arch::parse(name).map(|arch| (arch.name, arch.wave_size));
    assert_eq!(parse("GFX90A"), Ok(("gfx90a", 64)));
    assert_eq!(parse("Gfx1100"), Ok(("gfx1100", 32)));
    assert_eq!(parse("Fiji"), Ok(("gfx803", 64)));
    assert_eq!(
        parse("sm90").unwrap_err().to_string(),
        "unknown architecture `sm90`; did you mean `sm_90`?"
    );
}
