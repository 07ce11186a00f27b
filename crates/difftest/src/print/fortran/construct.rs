//! Directives and loops.

use std::{collections::BTreeSet, mem};

use super::{
    statement::Printer,
    variable::{kind, literal, symbol},
};
use crate::{
    print::{Place, clause::Spelling, free_variables},
    tree::{
        Bound, Clause, Condition, Construct, Leaf, Loop, Sharing, Statement, VariableId, cells_of,
    },
};

impl Spelling for Printer<'_> {
    const FOR: &'static str = "do";

    fn at_run_time(value: u32) -> String {
        format!("{value} + int(zero)")
    }

    fn condition(condition: Condition, key: &str) -> String {
        match condition {
            Condition::True => "zero == 0".into(),
            Condition::False => "zero /= 0".into(),
            Condition::KeyIsOdd => format!("btest({key}, 0)"),
        }
    }

    fn reduction(&self, id: VariableId, _: &Place) -> (&str, String) {
        (symbol(self.field(id).operator), format!("v{id}"))
    }
}

impl Printer<'_> {
    pub fn construct(
        &mut self,
        statement: &Statement,
        construct: &Construct,
        place: &Place,
        inner: Place,
    ) {
        let id = statement.id;
        if construct.has_clause(Clause::Private) {
            self.declare("integer(8)", &format!("p{id}"));
        }
        if construct.has_clause(Clause::Firstprivate) {
            self.declare("integer(8), dimension(2)", &format!("f{id}"));
            self.line(format!("f{id}(2) = {}", place.key));
        }
        self.declare_counters(statement);

        // The directive names the temporaries of the body, so that is printed first.
        let (before, outer) = (mem::take(&mut self.current.text), self.current.temporaries.len());
        self.body(statement, construct, inner);
        let body = mem::replace(&mut self.current.text, before);

        let mut words = self.directive(id, construct, place);
        let divides = |leaf: &Leaf| {
            matches!(leaf, Leaf::Target | Leaf::Teams | Leaf::Parallel | Leaf::Simd | Leaf::Loop)
        };
        if construct.leaves.iter().any(divides) && self.current.temporaries.len() > outer {
            let names = BTreeSet::from_iter(self.current.temporaries.split_off(outer));
            words.push(format!("private({})", Vec::from_iter(names).join(", ")));
        }
        if construct.has(Leaf::Target) {
            let mut used = free_variables(statement, &place.scope);
            used.retain(|id| !construct.reductions().any(|reduced| reduced == *id));
            words.extend(used.iter().map(|id| format!("map(v{id})")));
            words.extend(self.array_maps());
        }
        let nowait = String::from_iter(words.extract_if(.., |word| word == "nowait"));
        self.omp(words.join(" "));
        self.current.text += &body;
        // flang 22 cannot parse the end of a combined `loop`, which is optional.
        if !construct.has(Leaf::Loop) {
            self.omp(format!("end {} {nowait}", Self::name(construct)).trim_end());
        }
    }

    fn body(&mut self, statement: &Statement, construct: &Construct, mut inner: Place) {
        self.open_loops(statement, &mut inner);
        let place = self.use_privates(statement.id, construct, inner);
        self.block(&statement.body, &place);
        construct.loops.iter().for_each(|_| self.close("end do"));
    }

    fn use_privates(&mut self, id: u32, construct: &Construct, mut place: Place) -> Place {
        if construct.has_clause(Clause::Firstprivate) {
            if construct.runs_once_for_each_copy() {
                self.line(format!("f{id}(2) = f{id}(2) + 1"));
            }
            self.new_key(&mut place, format!("kf{id}"), &[format!("f{id}(2)")]);
        }
        if construct.has_clause(Clause::Private) {
            self.line(format!("p{id} = {}", place.key));
            place.key = format!("p{id}");
        }
        construct.lastprivates().for_each(|variable| self.assign_all(variable, &place));
        place
    }

    pub fn plain_loop(
        &mut self,
        statement: &Statement,
        sharing: Sharing,
        only: &Loop,
        mut inner: Place,
    ) {
        self.declare_counters(statement);
        if let Some([number, total]) = sharing.routines() {
            let (i, last) = (format!("i{}", statement.id), last(only, &inner.key));
            self.open(format!("do {i} = {number}(), {last}, {total}()"));
            self.enter_iteration(statement, &[i], &mut inner);
        } else {
            self.open_loops(statement, &mut inner);
        }
        self.block(&statement.body, &inner);
        self.close("end do");
    }

    fn declare_counters(&mut self, statement: &Statement) {
        for (each, counter) in counters(statement) {
            self.declare(&format!("integer({})", kind(each.counter)), &counter);
        }
    }

    fn open_loops(&mut self, statement: &Statement, inner: &mut Place) {
        let mut numbers = Vec::new();
        for (each, i) in counters(statement) {
            let [first, step] = [each.first, each.step.into()].map(|it| literal(each.counter, it));
            let stride = if each.step == 1 { String::new() } else { format!(", {step}") };
            self.open(format!("do {i} = {first}, {}{stride}", last(each, &inner.key)));
            let is_plain = (each.first, each.step) == (0, 1);
            numbers.push(if is_plain { i } else { format!("({i} - {first}) / {step}") });
        }
        if !numbers.is_empty() {
            self.enter_iteration(statement, &numbers, inner);
        }
    }

    /// Gives an iteration its key and its cells. `numbers` count each loop's iterations from zero.
    fn enter_iteration(&mut self, statement: &Statement, numbers: &[String], inner: &mut Place) {
        let id = statement.id;
        let looked_up = Vec::from_iter(numbers.iter().map(|it| self.looked_up(it)));
        self.new_key(inner, format!("k{id}"), &looked_up);
        if cells_of(&statement.body) > 0 {
            self.declare("integer(8)", &format!("c{id}"));
            self.line(format!("c{id} = {}", inner.first_cell_of_iteration(statement, numbers)));
            (inner.cells, inner.cell) = (format!("c{id}"), 0);
        }
    }
}

fn counters(statement: &Statement) -> impl Iterator<Item = (&Loop, String)> {
    statement.loops().iter().zip(["i", "j", "l"].map(|letter| format!("{letter}{}", statement.id)))
}

/// The loop's upper bound.
fn last(each: &Loop, key: &str) -> String {
    let each = each.inclusive();
    let (known, unknown) = match each.bound {
        Bound::Constant => return literal(each.counter, each.end(each.trips)),
        Bound::RunTime => (each.end(each.trips), "zero".into()),
        Bound::Varying => {
            (each.end(0), format!("mod({key}, {}_8) * ({})", each.trips + 1, each.step))
        }
    };
    format!("int({} + {unknown}, {})", literal(each.counter, known), kind(each.counter))
}
