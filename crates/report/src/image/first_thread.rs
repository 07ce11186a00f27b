//! Recognizes a kernel that every thread but the first of its team leaves before doing anything.
//!
//! OpenMPOpt makes that of a kernel with no parallel region. Other forms are not recognized.

use targets::Family;

use super::{listing::Line, symbols::Place};

/// `lines` are all those of the image, and the kernel starts at `start`.
pub fn works_alone(family: Family, lines: &[Line], start: Place) -> bool {
    match family {
        Family::Amdgpu => on_amdgpu(lines, start),
        Family::Nvptx => on_nvptx(from(lines, start)),
    }
}

fn from<'a>(lines: &'a [Line<'a>], start: Place) -> &'a [Line<'a>] {
    &lines[lines.partition_point(|line| line.place < start)..]
}

fn operands<'a>(line: &Line<'a>) -> Vec<&'a str> {
    let words = line.operands.split([',', ';', '}']).map(str::trim);
    words.map(|word| word.trim_end_matches(".reuse")).collect()
}

/// The thread's number comes in `v0`. A comparison of it with zero goes into the mask of lanes, and
/// the branch for an empty mask leads to the end.
fn on_amdgpu(lines: &[Line], start: Place) -> bool {
    let (mut numbers, mut masks) = (vec!["v0"], Vec::new());
    let mut is_masked = false;
    for line in from(lines, start) {
        let (opcode, operands) = (line.opcode, operands(line));
        let is = |start: &str| opcode.starts_with(start);
        let reads = |set: &[&str]| operands[1..].iter().any(|operand| set.contains(operand));
        let tests_zero = operands.contains(&"0") && reads(&numbers);
        if opcode == "s_cbranch_execz" {
            let words = operands[0].parse::<u16>().map_or(0, |words| i64::from(words as i16));
            let target = from(lines, (0, line.place.1.wrapping_add_signed(4 + 4 * words)));
            let mut rest = target.iter().map(|line| line.opcode);
            let next = rest.find(|it| !it.starts_with("s_wait") && *it != "s_sendmsg");
            return is_masked && next == Some("s_endpgm");
        } else if ["branch", "pc_", "endpgm", "store", "atomic", "ds_"]
            .iter()
            .any(|it| opcode.contains(it))
        {
            return false;
        }
        is_masked |= is("v_cmpx_eq_u") && tests_zero || is("s_and_saveexec") && reads(&masks);
        let makes_number = is("v_and_b32") && operands.contains(&"0x3ff") && reads(&numbers);
        let makes_mask = is("v_cmp_eq_u") && tests_zero || is("s_and_b") && reads(&masks);
        for (set, is_made) in [(&mut numbers, makes_number), (&mut masks, makes_mask)] {
            set.retain(|register| *register != operands[0]);
            set.extend(is_made.then_some(operands[0]));
        }
    }
    false
}

/// `@P0 EXIT`, where `P0` holds whenever the thread's number is not zero.
fn on_nvptx(lines: &[Line]) -> bool {
    const EFFECTS: [&str; 7] = ["ST", "ATOM", "RED", "BRA", "BRX", "JM", "CAL"];
    let (mut numbers, mut predicates) = (Vec::new(), Vec::new());
    for line in lines {
        let (opcode, operands) = (line.opcode, operands(line));
        if opcode == "EXIT" && (line.guard.is_empty() || predicates.contains(&line.guard)) {
            return !line.guard.is_empty();
        } else if EFFECTS.iter().any(|effect| opcode.starts_with(effect)) {
            return false;
        }
        let makes_number = operands.get(1) == Some(&"SR_TID.X");
        let makes_predicate = match operands[..] {
            [_, _, number, "RZ", other, ..] if opcode.starts_with("ISETP.NE") => {
                numbers.contains(&number) && (other == "PT" || opcode.ends_with(".OR"))
            }
            _ => false,
        };
        for (set, is_made) in [(&mut numbers, makes_number), (&mut predicates, makes_predicate)] {
            set.retain(|register| *register != operands[0]);
            set.extend(is_made.then_some(operands[0]));
        }
    }
    false
}
