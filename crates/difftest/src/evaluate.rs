//! Runs a kernel serially, which gives the result that its program checks.

use crate::tree::{
    Clause, Field, KEY_FACTOR, Kernel, Kind, Loop, Operand, Operator, Statement, Variable,
    VariableId, cells_of,
};

/// The memory of a kernel.
pub struct Memory<'a> {
    variables: &'a [Variable],
    /// For each variable, each field of each element.
    values: Vec<Vec<Value>>,
    cells: Vec<u32>,
    is_exact: bool,
}

#[derive(Clone, Copy)]
struct Value {
    now: i128,
    /// No partial sum is larger than this, whatever the order of the terms.
    magnitude: i128,
}

impl Kernel {
    /// The memory at its end, or `None` if a sum could overflow or round in some order.
    pub(crate) fn evaluate(&self) -> Option<Memory<'_>> {
        let mut memory = Memory {
            variables: &self.variables,
            values: self.variables.iter().map(initial_values).collect(),
            cells: vec![0; self.root.cells() as usize],
            is_exact: true,
        };
        memory.statement(&self.root, 0, 0);
        memory.is_exact.then_some(memory)
    }
}

fn initial_values(variable: &Variable) -> Vec<Value> {
    let value = |field: &Field| Value { now: field.initial(), magnitude: field.initial().abs() };
    Vec::from_iter(variable.fields.iter().map(value)).repeat(variable.elements() as usize)
}

fn mix(key: u32, value: u32) -> u32 {
    key.wrapping_mul(KEY_FACTOR).wrapping_add(value)
}

impl Memory<'_> {
    /// For a scalar, this is its value.
    pub fn checksum(&self, id: VariableId) -> u64 {
        let values = self.values(id).map(|value| value as u64);
        values.fold(0, |sum, value| sum.wrapping_mul(KEY_FACTOR.into()).wrapping_add(value))
    }

    pub fn values(&self, id: VariableId) -> impl Iterator<Item = i128> {
        self.values[id].iter().map(|value| value.now)
    }

    pub fn checksum_of_cells(&self, first: u32, count: u32) -> u32 {
        self.cells[first as usize..][..count as usize].iter().copied().fold(0, mix)
    }

    fn block(&mut self, block: &[Statement], key: u32, mut cell: u32) {
        for statement in block {
            self.statement(statement, key, cell);
            cell += statement.cells();
        }
    }

    fn statement(&mut self, statement: &Statement, key: u32, cell: u32) {
        let Statement { id, kind, body, then } = statement;
        let salted = key.wrapping_add(*id);
        match kind {
            Kind::Update(variable) => {
                self.update(*variable, salted % self.variables[*variable].elements(), salted, None);
            }
            Kind::Store => self.cells[cell as usize] = salted,
            Kind::Construct(_) | Kind::Loop(..) => {
                for (inner_key, number) in iterations(statement.loops(), key) {
                    let inner_key = self.apply_clauses(statement, key, inner_key);
                    self.block(body, inner_key, cell + number * cells_of(body));
                }
            }
            Kind::If if salted.is_multiple_of(3) => {}
            Kind::Local(variable) => {
                self.values[*variable] = initial_values(&self.variables[*variable]);
                self.block(body, key, cell);
                self.block(then, mix(key, self.checksum(*variable) as u32), cell + cells_of(body));
            }
            Kind::Gather(..) => {
                self.block(body, key, cell);
                let read = self.checksum_of_cells(cell, cells_of(body));
                self.block(then, mix(key, read), cell + cells_of(body));
            }
            Kind::Broadcast(words) => {
                self.block(body, mix(mix(key, salted), salted.wrapping_add(words - 1)), cell);
            }
            Kind::If | Kind::Query(_) | Kind::Call { .. } | Kind::Ordered => {
                self.block(body, key, cell)
            }
            Kind::Barrier | Kind::Flush => {}
        }
    }

    /// What the data-sharing clauses do at the start of the body, and the key after that.
    fn apply_clauses(&mut self, statement: &Statement, outer_key: u32, mut key: u32) -> u32 {
        let Some(construct) = statement.construct() else { return key };
        if construct.has_clause(Clause::Firstprivate) {
            key = mix(key, outer_key.wrapping_add(construct.runs_once_for_each_copy().into()));
        }
        for variable in construct.lastprivates() {
            for element in 0..self.variables[variable].elements() {
                self.update(variable, element, key.wrapping_add(element), Some(Operator::Assign));
            }
        }
        key
    }

    fn update(&mut self, id: VariableId, element: u32, key: u32, instead: Option<Operator>) {
        let fields = &self.variables[id].fields;
        let values = &mut self.values[id][element as usize * fields.len()..];
        for (field, value) in fields.iter().zip(values) {
            let (old, new) = (value.now, field.scalar.wrap(operand(field.operand(), key)));
            value.now = field.scalar.wrap(match instead.unwrap_or(field.operator) {
                Operator::Add => old + new,
                Operator::Multiply => old * new,
                Operator::Min => old.min(new),
                Operator::Max => old.max(new),
                Operator::And => old & new,
                Operator::Or => old | new,
                Operator::Xor => old ^ new,
                Operator::LogicalAnd => (old != 0 && new != 0).into(),
                Operator::LogicalOr => (old != 0 || new != 0).into(),
                Operator::Assign => new,
                Operator::Chain => old * 3 + new,
            });
            if field.operator == Operator::Add && !field.scalar.wraps() {
                value.magnitude += new.abs();
                self.is_exact &= field.scalar.range().contains(&value.magnitude);
            }
        }
    }
}

/// The key of each iteration of a nest, and its number among all that the nest could have.
fn iterations(loops: &[Loop], key: u32) -> Vec<(u32, u32)> {
    loops.iter().fold(vec![(key, 0)], |outer, inner| {
        let expand = |(outer_key, number): (u32, u32)| {
            (0..inner.trips_at(key)).map(move |it| (mix(outer_key, it), number * inner.trips + it))
        };
        outer.into_iter().flat_map(expand).collect()
    })
}

fn operand(operand: Operand, key: u32) -> i128 {
    match operand {
        Operand::Small { modulus, bias, scale } => {
            (i128::from(key % modulus) - i128::from(bias)) * i128::from(scale)
        }
        Operand::Odd => (key | 1).into(),
        Operand::Sign => 1 - 2 * i128::from(key % 2),
        Operand::Bit { bits, is_inverted } => (1 << (key % bits)) ^ -i128::from(is_inverted),
        Operand::Divides { modulus, is_inverted } => {
            (key.is_multiple_of(modulus) != is_inverted).into()
        }
    }
}
