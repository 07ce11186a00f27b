//! A `collapse` clause makes one loop with a 64-bit counter, from which each iteration works out its indices by
//! division. No GPU divides 64-bit numbers in hardware, and the back ends' shortcut tests each division's
//! operands anew.
//!
//! Such a loop gets a second version with a 32-bit counter and 32-bit divisions, whose reciprocals can be worked
//! out once. That runs if the trip count and every divisor are below 2³¹. A long body is not copied, since its
//! divisions are a small part of it.

use std::collections::{HashMap, HashSet};

use llvm::ir::{Block, Builder, Editor, IntPredicate, Opcode, Value};

use crate::{
    analysis::{Dominators, natural_loop},
    blocks,
    openmp::numbers::Number,
    pass::{Pass, Phase, Rewrite},
    remark::{Reason, require},
};

pub const REWRITE: Rewrite = Rewrite {
    name: "narrow-divisions",
    summary: "Work out the indices of collapsed loops in 32 bits where the range allows.",
    without: "Each iteration divides 64-bit numbers.",
    phase: Phase::Promoted,
    run,
};

const MAX_COPIED_INSTRUCTIONS: usize = 1000;
/// Of the expressions that are compared and copied.
const MAX_DEPTH: usize = 24;

/// `for (counter = first; counter < end; counter += stride)`, as the other rewrites write a loop.
struct Loop<'m> {
    counter: Value<'m>,
    entry: Block<'m>,
    latch: Block<'m>,
    first: Value<'m>,
    end: Value<'m>,
    stride: Value<'m>,
    blocks: HashSet<Block<'m>>,
}

fn run(pass: &mut Pass<'_, '_>) {
    let ir = pass.ir;
    let is_of_kernel = |name: String| abi::kernel_name::origin(&name).is_some();
    for function in ir.definitions().into_iter().filter(|it| is_of_kernel(it.name())) {
        let mut counters = function.instructions();
        counters.retain(|it| it.is(Opcode::Phi) && it.ty().bits() == Some(64));
        for counter in counters {
            // Copying a loop takes the phis out of those inside it.
            let Some(each) = Some(counter).filter(|it| it.is_instruction()).and_then(Loop::of)
            else {
                continue;
            };
            let divisions = each.divisions();
            if divisions
                .iter()
                .any(|it| !it.operand(1).as_unsigned().is_some_and(u64::is_power_of_two))
            {
                pass.attempt(divisions[0], |_| each.add_narrow_version(ir, &divisions));
            }
        }
    }
}

impl<'m> Loop<'m> {
    fn of(counter: Value<'m>) -> Option<Self> {
        let (header, sources) = (counter.block(), counter.incoming_blocks());
        let test = (header.terminator().is(Opcode::Br)
            && header.successors().len() == 2
            && sources.len() == 2)
            .then(|| header.terminator().operand(0))
            .filter(|it| {
                it.int_predicate() == Some(IntPredicate::ULT) && it.operand(0) == counter
            })?;
        let dominators = Dominators::of(counter.function());
        let back = sources.iter().position(|&it| dominators.dominates(header, it))?;
        let step = Some(counter.operand(back))
            .filter(|it| it.is(Opcode::Add) || it.is_call_to("llvm.uadd.sat.i64"))?;
        let (entry, latch, first) = (sources[1 - back], sources[back], counter.operand(1 - back));
        let (end, stride, blocks) = (test.operand(1), step.operand(1), natural_loop(header, latch));
        let each = Self { counter, entry, latch, first, end, stride, blocks };
        let fits = step.operand(0) == counter
            && !each.blocks.contains(&entry)
            && each.blocks.contains(&header.successors()[0])
            && !each.blocks.contains(&header.successors()[1])
            && is_of_worker(first, 0)
            && each.is_outside(end)
            && each.is_outside(stride);
        fits.then_some(each)
    }

    fn is_outside(&self, value: Value<'m>) -> bool {
        !value.is_instruction() || !self.blocks.contains(&value.block())
    }

    /// Whether it has the same value in every iteration, and can be worked out before the first.
    fn is_invariant(&self, value: Value<'m>, depth: usize) -> bool {
        use Opcode::*;
        let is_safe = match value.opcode() {
            _ if self.is_outside(value) => return true,
            Some(Add | Sub | Mul | SExt | ZExt | Trunc | ICmp | Select) => true,
            Some(SDiv | UDiv) => value.operand(1).as_int().is_some_and(|it| it > 0),
            _ => false,
        };
        is_safe
            && depth < MAX_DEPTH
            && value.operands().into_iter().all(|it| self.is_invariant(it, depth + 1))
    }

    /// Whether it lies between zero and the counter, given positive divisors.
    fn is_bounded(&self, value: Value<'m>, depth: usize) -> bool {
        let is_multiple_below = |product: Value<'m>, whole| {
            let quotient = product.is(Opcode::Mul).then(|| product.operand(0));
            quotient.filter(|it| it.is(Opcode::SDiv) || it.is(Opcode::UDiv)).is_some_and(|it| {
                self.is_bounded(it, depth + 1)
                    && are_equal(it.operand(0), whole, 0)
                    && are_equal(it.operand(1), product.operand(1), 0)
            })
        };
        value == self.counter
            || depth < MAX_DEPTH
                && match value.opcode() {
                    _ if is_division(value) => {
                        self.is_invariant(value.operand(1), 0)
                            && self.is_bounded(value.operand(0), depth + 1)
                    }
                    Some(Opcode::Sub) => is_multiple_below(value.operand(1), value.operand(0)),
                    Some(Opcode::Mul) if value.operand(1).as_int() == Some(1) => {
                        self.is_bounded(value.operand(0), depth + 1)
                    }
                    Some(Opcode::Add) => [[0, 1], [1, 0]].into_iter().any(|[zero, other]| {
                        value.operand(zero).as_int() == Some(0)
                            && self.is_bounded(value.operand(other), depth + 1)
                    }),
                    _ => false,
                }
    }

    fn ordered_blocks(&self) -> Vec<Block<'m>> {
        self.counter.function().blocks().into_iter().filter(|it| self.blocks.contains(it)).collect()
    }

    fn divisions(&self) -> Vec<Value<'m>> {
        let instructions = self.ordered_blocks().into_iter().flat_map(Block::instructions);
        instructions.filter(|&it| is_division(it) && self.is_bounded(it, 0)).collect()
    }

    /// Adds a copy of an invariant value before the loop.
    fn hoist(&self, ir: Editor<'m>, builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
        if self.is_outside(value) {
            return value;
        }
        let operands =
            Vec::from_iter(value.operands().into_iter().map(|it| self.hoist(ir, builder, it)));
        // Without its promise not to overflow, which holds only where the loop computes it.
        if let Some(opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul)) = value.opcode() {
            return builder.binary(opcode, operands[0], operands[1]);
        }
        let copy = builder.copy(value);
        operands.into_iter().enumerate().for_each(|(index, it)| ir.set_operand(copy, index, it));
        copy
    }

    fn add_narrow_version(&self, ir: Editor<'m>, divisions: &[Value<'m>]) -> Result<(), Reason> {
        let (blocks, header) = (self.ordered_blocks(), self.counter.block());
        let size: usize = blocks.iter().map(|it| it.instructions().len()).sum();
        require(size <= MAX_COPIED_INSTRUCTIONS, "the loop's body is long")?;
        require(self.entry.successors() == [header], Reason::UNRECOGNIZED)?;

        let (int, wide, builder) =
            (ir.int(32), self.counter.ty(), ir.before(self.entry.terminator()));
        let divisors = divisions.iter().map(|it| self.hoist(ir, &builder, it.operand(1)));
        let all = divisors
            .chain([self.stride])
            .fold(self.end, |all, it| builder.binary(Opcode::Or, all, it));
        let fits = builder.below(all, wide.constant(1 << 31));
        let [end, stride] = [self.end, self.stride].map(|it| builder.resize(it, int));
        let first = truncated(ir, &builder, self.first);

        // Both versions are written into the one loop, with choices that its copy then turns over.
        let mut choices = Vec::new();
        let mut choose = |old: Value<'m>, before: Value<'m>, narrow: Value<'m>| {
            let builder = ir.before(before);
            let choice = builder.select(ir.int(1).zero(), builder.resize(narrow, old.ty()), old);
            ir.replace_uses(old, choice);
            ir.set_operand(choice, 2, old);
            choices.push(choice);
        };
        let (test, narrow) = (header.terminator().operand(0), ir.before(self.counter).phi(int));
        ir.add_incoming(narrow, first, self.entry);
        ir.add_incoming(
            narrow,
            ir.before(self.latch.terminator()).binary(Opcode::Add, narrow, stride),
            self.latch,
        );
        choose(test, header.terminator(), ir.before(header.terminator()).below(narrow, end));
        let start = header
            .instructions()
            .into_iter()
            .find(|it| !it.is(Opcode::Phi))
            .expect("a block has an end");
        choose(self.counter, start, narrow);
        for &division in divisions {
            let next = division.next().expect("a division does not end a block");
            let builder = ir.before(next);
            let [left, right] = [0, 1].map(|it| builder.resize(division.operand(it), int));
            let is_quotient = division.is(Opcode::SDiv) || division.is(Opcode::UDiv);
            choose(
                division,
                next,
                builder.binary(if is_quotient { Opcode::UDiv } else { Opcode::URem }, left, right),
            );
        }

        blocks::isolate(ir, &blocks);
        let copies: HashMap<_, _> = blocks.iter().map(|&it| (it, blocks::copy(ir, it))).collect();
        for (copy, _) in copies.values() {
            let inside =
                copy.successors().into_iter().filter_map(|it| Some((it, copies.get(&it)?.0)));
            inside.for_each(|(old, new)| ir.redirect(*copy, old, new));
        }
        for choice in choices {
            ir.set_operand(copies[&choice.block()].1[&choice], 0, ir.int(1).constant(1));
        }
        let jump = self.entry.terminator();
        ir.before(jump).branch(fits, copies[&header].0, header);
        ir.erase(jump);
        Ok(())
    }
}

/// The low half of `value`, worked out in 32 bits so that the narrow version has no use for the rest.
fn truncated<'m>(ir: Editor<'m>, builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    match value.opcode() {
        Some(opcode @ (Opcode::Add | Opcode::Mul)) => {
            let [left, right] = [0, 1].map(|it| truncated(ir, builder, value.operand(it)));
            builder.binary(opcode, left, right)
        }
        _ => builder.resize(value, ir.int(32)),
    }
}

/// Whether a rewrite has made it of a thread's or a team's number. It then is no more than the loop's end
/// and its stride together.
fn is_of_worker(first: Value<'_>, depth: usize) -> bool {
    let computes = first.is_instruction() && !first.is(Opcode::Phi) && !first.is(Opcode::Load);
    Number::own(first).is_some()
        || computes
            && depth < MAX_DEPTH
            && first.operands().into_iter().any(|it| is_of_worker(it, depth + 1))
}

fn is_division(value: Value<'_>) -> bool {
    matches!(value.opcode(), Some(Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem))
}

/// clang writes an expression out again wherever it needs it.
fn are_equal<'m>(left: Value<'m>, right: Value<'m>, depth: usize) -> bool {
    use Opcode::*;
    let only_computes = |it| [Add, Sub, Mul, SDiv, UDiv, SExt, ZExt, Trunc].contains(&it);
    left == right
        || depth < MAX_DEPTH
            && left.opcode().is_some_and(only_computes)
            && (left.opcode(), left.ty()) == (right.opcode(), right.ty())
            && left
                .operands()
                .into_iter()
                .zip(right.operands())
                .all(|(a, b)| are_equal(a, b, depth + 1))
}
