//! From sm_80 on, NVIDIA's GPUs combine a warp's 32-bit integers in one instruction. It takes the place of the five
//! steps of an [unrolled reduction](#unrolled-reductions) with `+`, `&`, `|`, `^`, `min` or `max`.

use abi::entry::direct;
use llvm::ir::{Opcode, Value};

use crate::pass::{Pass, Phase, Rewrite};

pub const REWRITE: Rewrite = Rewrite {
    name: "warp-reductions",
    summary: "Reduce a warp's 32-bit integers in one instruction, where the GPU has it.",
    without: "Each takes five shuffles.",
    phase: Phase::Optimized,
    run,
};

fn run(pass: &mut Pass<'_, '_>) {
    if !pass.target.arch.reduces_in_warps() {
        return;
    }
    let ir = pass.ir;
    let starts = ir
        .calls_to(direct::TREE_STEP[0])
        .into_iter()
        .filter(|it| it.operand(1).as_int() == Some(1));
    for start in Vec::from_iter(starts) {
        let Some((operator, chain)) = chain(start, pass.target.warp_size) else { continue };
        pass.attempt(start, |_| {
            let (result, all_lanes) = (chain[chain.len() - 1], start.ty().constant(u64::MAX));
            let name = format!("llvm.nvvm.redux.sync.{operator}");
            ir.replace_uses(
                result,
                ir.before(start).call(&name, start.ty(), &[start.operand(0), all_lanes]),
            );
            chain.into_iter().rev().for_each(|it| ir.erase(it));
            Ok(())
        });
    }
}

/// The steps from `start` on and their operations, if all have one operator and nothing else uses them.
fn chain(start: Value<'_>, warp_size: u32) -> Option<(&'static str, Vec<Value<'_>>)> {
    let (name, mut step, mut chain) = (operator(start.only_user()?)?, start, Vec::new());
    loop {
        let combined = step.only_user().filter(|&it| operator(it) == Some(name))?;
        let distance = step.operand(1).as_unsigned()?;
        combined.operands()[..2]
            .contains(&step.operand(0))
            .then(|| chain.extend([step, combined]))?;
        if 2 * distance == u64::from(warp_size) {
            return Some((name, chain));
        }
        let users = Some(combined.users()).filter(|it| it.len() == 2)?;
        let is_next = |it: &Value<'_>| {
            it.is_call_to(direct::TREE_STEP[0]) && it.operand(1).as_unsigned() == Some(2 * distance)
        };
        step = users.into_iter().find(is_next)?;
    }
}

/// As `redux.sync` spells it.
fn operator(operation: Value<'_>) -> Option<&'static str> {
    Some(match operation.opcode()? {
        Opcode::Add => "add",
        Opcode::And => "and",
        Opcode::Or => "or",
        Opcode::Xor => "xor",
        _ => match operation.callee()?.name().as_str() {
            "llvm.smin.i32" => "min",
            "llvm.smax.i32" => "max",
            "llvm.umin.i32" => "umin",
            "llvm.umax.i32" => "umax",
            _ => return None,
        },
    })
}
