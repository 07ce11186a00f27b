//! Directives and loops.

use super::{
    statement::Printer,
    variable::{literal, type_name},
};
use crate::{
    print::{Place, clause::Spelling, free_variables},
    tree::{
        Bound, Clause, Condition, Construct, Leaf, Loop, Sharing, Statement, Test, VariableId,
        cells_of,
    },
};

impl Spelling for Printer<'_> {
    const FOR: &'static str = "for";

    fn at_run_time(value: u32) -> String {
        format!("{value} + (int)zero")
    }

    fn condition(condition: Condition, key: &str) -> String {
        match condition {
            Condition::True => "zero == 0".into(),
            Condition::False => "zero != 0".into(),
            Condition::KeyIsOdd => format!("{key} % 2"),
        }
    }

    fn reduction(&self, id: VariableId, place: &Place) -> (&str, String) {
        (self.reduction_name(id), self.list_item(id, &place.scope))
    }
}

impl Printer<'_> {
    pub fn construct(
        &mut self,
        statement: &Statement,
        construct: &Construct,
        place: &Place,
        mut inner: Place,
    ) {
        let (id, key) = (statement.id, &place.key);
        if construct.has_clause(Clause::Private) {
            self.line(format!("unsigned p{id};"));
        }
        if construct.has_clause(Clause::Firstprivate) {
            self.line(format!("unsigned f{id}[2] = {{0, {key}}};"));
        }
        let mut words = self.directive(id, construct, place);
        words.extend(self.implied_clauses(statement, construct, place));
        self.pragma(words.join(" "));

        if construct.loops.is_empty() {
            self.open("");
        }
        self.open_loops(statement, &mut inner);
        if construct.has(Leaf::Sections) {
            for section in &statement.body {
                self.pragma("section");
                self.open("");
                let place = self.use_privates(id, construct, inner.clone());
                self.statement(section, &place);
                self.close();
                inner.cell += section.cells();
            }
            if statement.body.is_empty() {
                self.line(";");
            }
        } else {
            let place = self.use_privates(id, construct, inner);
            self.block(&statement.body, &place);
        }
        self.close();
        if construct.has(Leaf::Task) && !place.scope.in_taskgroup {
            self.pragma("taskwait");
        }
    }

    fn use_privates(&mut self, id: u32, construct: &Construct, mut place: Place) -> Place {
        if construct.has_clause(Clause::Firstprivate) {
            let change = if construct.runs_once_for_each_copy() { "++" } else { "" };
            self.new_key(&mut place, format!("kf{id}"), &[format!("{change}f{id}[1]")]);
        }
        if construct.has_clause(Clause::Private) {
            self.line(format!("p{id} = {};", place.key));
            place.key = format!("p{id}");
        }
        construct.lastprivates().for_each(|variable| self.assign_all(variable, &place));
        place
    }

    /// The clauses for the data that the body uses.
    fn implied_clauses(
        &self,
        statement: &Statement,
        construct: &Construct,
        place: &Place,
    ) -> Vec<String> {
        let scope = &place.scope;
        let mut clauses = Vec::new();
        let mut used = free_variables(statement, scope);
        used.retain(|id| !construct.reductions().any(|reduced| reduced == *id));
        match construct.leaves[0] {
            // OpenMP implies the map of a `lastprivate` variable, but clang 22 leaves it out.
            Leaf::Target => {
                clauses
                    .extend(used.iter().map(|id| format!("map({})", self.list_item(*id, scope))));
                clauses.extend(
                    self.kernel
                        .names_cells()
                        .then(|| format!("map(c[0:{}])", statement.cells().max(1))),
                );
            }
            Leaf::Task | Leaf::Taskloop => {
                for id in
                    used.into_iter().filter(|id| !construct.lastprivates().any(|it| it == *id))
                {
                    let has_lock = self.kernel.variables[id].has_lock();
                    clauses.push(if has_lock {
                        format!("shared(v{id}, lock{id})")
                    } else {
                        format!("shared(v{id})")
                    });
                }
            }
            _ => {}
        }
        clauses
    }

    pub fn plain_loop(
        &mut self,
        statement: &Statement,
        sharing: Sharing,
        only: &Loop,
        mut inner: Place,
    ) {
        if let Some([number, total]) = sharing.routines() {
            let (i, end) = (format!("i{}", statement.id), end(only, &inner.key));
            self.open(format!("for (int {i} = {number}(); {i} < {end}; {i} += {total}())"));
            self.enter_iteration(statement, &[i], &mut inner);
        } else {
            self.open_loops(statement, &mut inner);
        }
        self.block(&statement.body, &inner);
        self.close();
    }

    fn open_loops(&mut self, statement: &Statement, inner: &mut Place) {
        let mut numbers = Vec::new();
        for (each, letter) in statement.loops().iter().zip(["i", "j", "l"]) {
            let (i, first) =
                (format!("{letter}{}", statement.id), literal(each.counter, each.first));
            let (size, is_up) = (each.step.abs(), each.step > 0);
            let test = match (each.test, is_up) {
                (Test::NotEqual, _) => "!=",
                (Test::Exclusive, true) => "<",
                (Test::Exclusive, false) => ">",
                (Test::Inclusive, true) => "<=",
                (Test::Inclusive, false) => ">=",
            };
            let sign = if is_up { '+' } else { '-' };
            let step = if size == 1 { format!("{sign}{sign}") } else { format!(" {sign}= {size}") };
            let (counter, end) = (type_name(each.counter), end(each, &inner.key));
            let head = format!("for ({counter} {i} = {first}; {i} {test} {end}; {i}{step})");
            let distance = match is_up {
                true if each.first == 0 => i,
                true => format!("({i} - {first})"),
                false => format!("({first} - {i})"),
            };
            numbers.push(if size == 1 { distance } else { format!("{distance} / {size}") });
            if numbers.len() == statement.loops().len() {
                self.open(head);
                self.enter_iteration(statement, &numbers, inner);
            } else {
                self.line(head);
            }
        }
    }

    /// Gives an iteration its key and its cells. `numbers` count each loop's iterations from zero.
    fn enter_iteration(&mut self, statement: &Statement, numbers: &[String], inner: &mut Place) {
        let id = statement.id;
        self.new_key(inner, format!("k{id}"), numbers);
        if cells_of(&statement.body) > 0 {
            let first = inner.first_cell_of_iteration(statement, numbers);
            self.line(format!("unsigned *c{id} = {first};"));
            (inner.cells, inner.cell) = (format!("c{id}"), 0);
        }
    }
}

/// What the loop's counter is compared with.
fn end(each: &Loop, key: &str) -> String {
    let (known, unknown) = match each.bound {
        Bound::Constant => return literal(each.counter, each.end(each.trips)),
        Bound::RunTime => (each.end(each.trips), "(int)zero".into()),
        Bound::Varying => {
            (each.end(0), format!("(int)({key} % {}) * {}", each.trips + 1, each.step))
        }
    };
    format!("({})({} + {unknown})", type_name(each.counter), literal(each.counter, known))
}
