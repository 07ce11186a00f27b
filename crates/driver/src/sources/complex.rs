//! The functions of `<complex.h>` and Fortran's complex powers, as IR. Each passes its values as clang does for the family, which
//! Rust cannot express, to the one that the runtime has for both precisions.

use abi::{
    complex::{BINARY, INTEGER_POWER, PREFIX, TO_REAL, UNARY},
    fortran::LIBRARY_PREFIX,
};
use targets::Family;

pub(crate) fn module(family: Family) -> String {
    let shapes = [(&UNARY[..], 1, 2), (&BINARY, 2, 2), (&TO_REAL, 1, 1)];
    let mut text = String::new();
    for (names, arguments, result_parts) in shapes {
        for name in names {
            text += &format!("declare void @{PREFIX}{name}(ptr)\n");
            text.extend(
                ["double", "float"]
                    .map(|part| function(family, name, part, arguments, result_parts, None)),
            );
        }
    }
    // For AMDGPU flang expands these itself.
    if family == Family::Nvptx {
        text += &format!("declare void @{PREFIX}{INTEGER_POWER}(ptr)\n");
        for part in ["double", "float"] {
            text.extend(
                [32, 64].map(|bits| function(family, INTEGER_POWER, part, 1, 2, Some(bits))),
            );
        }
    }
    text
}

fn function(
    family: Family,
    name: &str,
    part: &str,
    arguments: usize,
    result_parts: usize,
    exponent_bits: Option<u32>,
) -> String {
    let (is_single, pair) = (part == "float", format!("{{ {part}, {part} }}"));
    let (widen, narrow, suffix) =
        if is_single { ("fpext", "fptrunc", "f") } else { ("bitcast", "bitcast", "") };
    let passed = if family == Family::Amdgpu && is_single { "[2 x i32]" } else { &pair };
    let stack = if family == Family::Amdgpu { 5 } else { 0 };
    let (mut parameters, mut lines) = (Vec::new(), Vec::new());
    // The parts as they are passed, and as the runtime takes them.
    for (room, ty) in [("own", part), ("wide", "double")] {
        lines.push(format!("%{room} = alloca [4 x {ty}], align 8, addrspace({stack})"));
        for index in 0..4 {
            lines.push(format!(
                "%{room}{index} = getelementptr {ty}, ptr addrspace({stack}) %{room}, i32 {index}"
            ));
        }
    }
    let store = |ty: &str, value: String, room: &str, index| {
        format!("store {ty} %{value}, ptr addrspace({stack}) %{room}{index}")
    };
    for index in (0..2 * arguments).step_by(2) {
        if family == Family::Nvptx {
            parameters.push(format!(
                "ptr byval({pair}) align {} %at{index}",
                if is_single { 4 } else { 8 }
            ));
            lines.push(format!("%in{index} = load {pair}, ptr %at{index}"));
            lines.push(store(&pair, format!("in{index}"), "own", index));
            continue;
        }
        let (ty, count) = if is_single { (passed, 1) } else { (part, 2) };
        for index in index..index + count {
            parameters.push(format!("{ty} %in{index}"));
            lines.push(store(ty, format!("in{index}"), "own", index));
        }
    }
    let convert = |lines: &mut Vec<String>, count, [from, to]: [(&str, &str); 2], how: &str| {
        for index in 0..count {
            let value = format!("{}.{index}", to.0);
            lines.push(format!(
                "%{value}.old = load {}, ptr addrspace({stack}) %{}{index}",
                from.1, from.0
            ));
            lines.push(format!("%{value} = {how} {} %{value}.old to {}", from.1, to.1));
            lines.push(store(to.1, value, to.0, index));
        }
    };
    convert(&mut lines, 2 * arguments, [("own", part), ("wide", "double")], widen);
    let mut symbol = format!("{name}{suffix}");
    if let Some(bits) = exponent_bits {
        let (base, exponent, how) = (
            if is_single { 'c' } else { 'z' },
            if bits == 32 { 'i' } else { 'k' },
            if bits == 32 { "sext" } else { "bitcast" },
        );
        symbol = format!("{LIBRARY_PREFIX}{base}pow{exponent}");
        parameters.push(format!("i{bits} %given"));
        lines.push(format!("%exponent = {how} i{bits} %given to i64"));
        lines.push(store("i64", "exponent".into(), "wide", 2));
    }
    let flatten = if stack == 0 { "bitcast" } else { "addrspacecast" };
    lines.push(format!("%parts = {flatten} ptr addrspace({stack}) %wide to ptr"));
    lines.push(format!("call void @{PREFIX}{name}(ptr %parts)"));
    convert(&mut lines, result_parts, [("wide", "double"), ("own", part)], narrow);
    let result = if result_parts == 1 { part } else { passed };
    lines.push(format!("%result = load {result}, ptr addrspace({stack}) %own"));
    let (parameters, lines) = (parameters.join(", "), lines.join("\n  "));
    format!("define {result} @{symbol}({parameters}) {{\n  {lines}\n  ret {result} %result\n}}\n")
}
