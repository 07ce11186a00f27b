//! Branches, and the copies that stand for phis.

use super::{decoder::Decoder, layout::Item};
use crate::{
    device::Position,
    ir::{
        code::{Edge, Op, Slot, Step},
        plain::{Instruction, Operation},
        unsupported::{Decoded, Unsupported},
    },
};

pub fn targets(block: &[Instruction]) -> Vec<usize> {
    match block.last().map(|last| &last.operation) {
        Some(Operation::Branch(targets) | Operation::Switch(targets)) => targets.clone(),
        _ => Vec::new(),
    }
}

/// Where each block starts, and where the latch is of each that heads a loop.
pub struct Labels {
    starts: Vec<Position>,
    latches: Vec<Position>,
}

impl Labels {
    pub fn new(blocks: usize) -> Self {
        Self { starts: vec![0; blocks], latches: vec![0; blocks] }
    }

    pub fn place(&mut self, item: Item, position: Position) {
        match item {
            Item::Block(block) => self.starts[block] = position,
            Item::Latch(block) => self.latches[block] = position,
        }
    }

    pub fn start(&self, block: usize) -> Position {
        self.starts[block]
    }

    /// Replaces the block in each edge by its position, or by its latch's for an edge back.
    pub fn resolve(&self, steps: &mut [Step], first: Position) {
        for (step, position) in steps.iter_mut().zip(first..) {
            let resolve = |edge: &mut Edge| {
                let block = edge.target as usize;
                let goes_back = self.starts[block] <= position;
                edge.target = if goes_back { self.latches[block] } else { self.starts[block] };
            };
            match &mut step.op {
                Op::Jump(edge) => resolve(edge),
                Op::Branch { edges, .. } => edges.iter_mut().for_each(resolve),
                Op::Switch { cases, default, .. } => {
                    cases
                        .iter_mut()
                        .map(|(_, edge)| edge)
                        .chain([&mut **default])
                        .for_each(resolve);
                }
                _ => {}
            }
        }
    }
}

impl Decoder<'_> {
    pub fn branch(
        &mut self,
        instruction: &Instruction,
        block: usize,
        first_values: &[usize],
    ) -> Decoded<()> {
        let mut edges = (targets(std::slice::from_ref(instruction)).into_iter())
            .map(|target| self.edge(block, target, first_values[target]))
            .collect::<Decoded<Vec<_>>>()?
            .into_iter();
        let first = edges.next().unwrap_or_default();
        let op = match (&instruction.operation, &*instruction.operands) {
            (_, []) => Op::Jump(first),
            (Operation::Branch(_), [condition, ..]) => Op::Branch {
                condition: self.slot(*condition)?,
                edges: Box::new([first, edges.next().unwrap_or_default()]),
            },
            (_, [value, cases @ ..]) => Op::Switch {
                value: self.slot(*value)?,
                cases: cases
                    .iter()
                    .flat_map(|&case| self.constants.number(case))
                    .zip(edges)
                    .collect(),
                default: Box::new(first),
            },
        };
        self.emit(op);
        Ok(())
    }

    fn edge(&mut self, from: usize, target: usize, first_value: usize) -> Decoded<Edge> {
        let mut copies: Vec<(Slot, Slot)> = Vec::new();
        for (instruction, value) in self.function.blocks[target].iter().zip(first_value..) {
            let Operation::Phi { blocks } = &instruction.operation else { break };
            let incoming = blocks.iter().position(|&block| block == from);
            let (incoming, to) =
                incoming.zip(self.locals[value]).ok_or(Unsupported::IncompletePhi)?;
            let sources = self.slots(instruction.operands[incoming])?;
            copies.extend(sources.into_iter().enumerate().map(|(i, source)| (to.plus(i), source)));
        }
        // Phis act at once, so a source that an earlier copy overwrites is saved first.
        let mut saves = Vec::new();
        for index in 0..copies.len() {
            let source = copies[index].1;
            if copies[..index].iter().any(|&(to, _)| to == source) {
                copies[index].1 = self.temporary(1);
                saves.push((copies[index].1, source));
            }
        }
        Ok(Edge { target: target as Position, copies: [saves, copies].concat().into() })
    }
}
