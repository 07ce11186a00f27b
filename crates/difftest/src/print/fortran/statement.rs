//! Procedures, and statements other than constructs and updates.

use std::mem;

use crate::{
    print::{Place, free_variables},
    scope::Scope,
    tree::{Handoff, KEY_FACTOR, Kernel, Kind, Query, Reader, Statement, cells_of},
};

pub struct Printer<'a> {
    pub kernel: &'a Kernel,
    pub name: String,
    /// The finished procedures of the main file, and of the other file.
    pub files: [String; 2],
    pub current: Procedure,
}

#[derive(Default)]
pub struct Procedure {
    declarations: Vec<String>,
    pub text: String,
    depth: usize,
    /// Its index in `files`.
    file: usize,
    /// The variables that no `private` clause has named yet.
    pub temporaries: Vec<String>,
}

/// `value`, cut to the 32 bits of a key.
pub fn cut(value: &str) -> String {
    format!("iand({value}, mask)")
}

fn mix(key: &str, value: &str) -> String {
    cut(&format!("{key} * {KEY_FACTOR} + {value}"))
}

impl<'a> Printer<'a> {
    pub fn new(kernel: &'a Kernel, name: String) -> Self {
        Self { kernel, name, files: Default::default(), current: Procedure::default() }
    }

    pub fn procedure(&mut self, head: &str, file: usize, body: impl FnOnce(&mut Self)) {
        let own = Procedure { depth: 1, file, ..Procedure::default() };
        let caller = mem::replace(&mut self.current, own);
        body(self);
        let Procedure { declarations, text, .. } = mem::replace(&mut self.current, caller);
        self.files[file] += &format!(
            "{head}\n  use omp_lib\n  implicit none\n  integer(8), parameter :: mask = {}_8\n  {}\n\
             {text}end subroutine\n",
            u32::MAX,
            declarations.join("\n  ")
        );
    }

    pub fn declare_shared(&mut self, declaration: impl Into<String>) {
        self.current.declarations.push(declaration.into());
    }

    /// Declares a variable of which each thread that comes here needs its own.
    pub fn declare(&mut self, kind: &str, name: &str) {
        self.declare_shared(format!("{kind} :: {name}"));
        self.current.temporaries.push(name.into());
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.current.text += &format!("{}{}\n", "  ".repeat(self.current.depth), line.as_ref());
    }

    pub fn omp(&mut self, directive: impl AsRef<str>) {
        self.line(format!("!$omp {}", directive.as_ref()));
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(head);
        self.current.depth += 1;
    }

    pub fn close(&mut self, end: impl AsRef<str>) {
        self.current.depth -= 1;
        self.line(end);
    }

    /// Declares the key `name`, which takes in each of `values`.
    pub fn new_key(&mut self, place: &mut Place, name: String, values: &[String]) {
        self.declare("integer(8)", &name);
        let mixed = values.iter().fold(place.key.clone(), |key, value| mix(&key, value));
        self.line(format!("{name} = {mixed}"));
        place.key = name;
    }

    /// Declares `sum`, which takes in the `count` values that `value` gives for an index.
    pub fn checksum(&mut self, sum: &str, count: u32, value: impl Fn(&Self, &str) -> String) {
        let index = format!("e_{sum}");
        self.declare("integer(8)", sum);
        self.declare("integer", &index);
        self.line(format!("{sum} = 0"));
        self.open(format!("do {index} = 0, {count} - 1"));
        self.line(format!("{sum} = {}", mix(sum, &cut(&value(self, &index)))));
        self.close("end do");
    }

    pub fn checksum_of_cells(&mut self, sum: &str, first: &str, count: u32) {
        self.checksum(sum, count, |_, index| format!("c({first} + {index})"));
    }

    pub fn block(&mut self, block: &[Statement], place: &Place) {
        let mut place = place.clone();
        for statement in block {
            self.statement(statement, &place);
            place.cell += statement.cells();
        }
    }

    pub fn statement(&mut self, statement: &Statement, place: &Place) {
        let Statement { id, kind, body, then } = statement;
        let Place { scope, key, cells, cell } = place;
        let inner = scope.body(kind, &self.kernel.variables).expect("only valid kernels are kept");
        let mut inner = Place { scope: inner, ..place.clone() };
        let mut after = Place { scope: scope.then(), cell: cell + cells_of(body), ..place.clone() };
        let (salted, first) = (cut(&format!("{key} + {id}")), format!("{cells} + {cell}"));
        let (new_key, sum) = (format!("k{id}"), format!("sum{id}"));
        match kind {
            Kind::Update(variable) => self.update(*variable, *id, place),
            Kind::Store => self.line(format!("c({first}) = c({first}) + {salted}")),
            Kind::Construct(construct) => self.construct(statement, construct, place, inner),
            Kind::Loop(sharing, only) => self.plain_loop(statement, *sharing, only, inner),
            Kind::If => {
                self.open(format!("if (mod({salted}, 3_8) /= 0) then"));
                self.block(body, &inner);
                self.close("end if");
            }
            Kind::Local(variable) => {
                self.create(*variable);
                self.block(body, &inner);
                let elements = self.kernel.variables[*variable].elements();
                self.checksum(&sum, elements, |it, index| it.number(*variable, index));
                self.new_key(&mut after, new_key, &[sum]);
                self.destroy(*variable);
                self.block(then, &after);
            }
            Kind::Gather(reader, handoff) => {
                self.block(body, &inner);
                let count = format!("c({cells} + {})", cell + statement.cells() - 1);
                let ends = self.elect(scope, *reader, *handoff, &count, *id);
                self.checksum_of_cells(&sum, &first, cells_of(body));
                self.new_key(&mut after, new_key, &[sum]);
                self.block(then, &after);
                ends.into_iter().rev().for_each(|end| self.close(end));
            }
            Kind::Broadcast(_) => unreachable!("`scope` keeps it out of Fortran"),
            Kind::Query(query) => {
                let zero = match query {
                    Query::Level => &format!("omp_get_level() - {}", scope.level),
                    Query::AncestorThreadNumber => {
                        "omp_get_ancestor_thread_num(omp_get_level()) - omp_get_thread_num()"
                    }
                    Query::TeamSize => "omp_get_team_size(omp_get_level()) - omp_get_num_threads()",
                };
                self.new_key(&mut inner, new_key, &[]);
                self.line(format!("!$ k{id} = k{id} + {zero}"));
                self.block(body, &inner);
            }
            Kind::Call { in_other_file } => self.call(statement, *in_other_file, place, inner),
            Kind::Ordered => {
                self.open("!$omp ordered");
                self.block(body, &inner);
                self.close("!$omp end ordered");
            }
            Kind::Barrier => self.omp("barrier"),
            Kind::Flush => self.omp("flush"),
        }
    }

    /// Opens blocks that one thread enters after all others have come, and returns their ends.
    fn elect(
        &mut self,
        scope: &Scope,
        reader: Reader,
        handoff: Handoff,
        count: &str,
        id: u32,
    ) -> Vec<&'static str> {
        if scope.is_once() {
            return Vec::new();
        }
        self.omp("barrier");
        let (head, end) = match reader {
            Reader::Masked => ("!$omp masked", "!$omp end masked"),
            Reader::Single => ("!$omp single", "!$omp end single"),
            Reader::LastThread => {
                ("if (omp_get_thread_num() == omp_get_num_threads() - 1) then", "end if")
            }
        };
        self.open(head);
        if !scope.in_every_team {
            return vec![end];
        }
        let (order, flushes) = handoff.order_and_flushes();
        self.declare("integer(8)", &format!("earlier{id}"));
        // flang 22 takes no clause on `flush`.
        flushes.inspect(|_| self.omp("flush"));
        self.open(format!("!$omp atomic capture{order}"));
        self.line(format!("earlier{id} = {count}"));
        self.line(format!("{count} = {count} + 1"));
        self.close("!$omp end atomic");
        self.open(format!("if (earlier{id} == omp_get_num_teams() - 1) then"));
        flushes.inspect(|_| self.omp("flush"));
        // The result must not show how many teams there were.
        self.omp("atomic write");
        self.line(format!("{count} = 0"));
        vec![end, "end if"]
    }

    fn call(&mut self, statement: &Statement, in_other_file: bool, place: &Place, inner: Place) {
        let variables = free_variables(statement, &place.scope);
        let parts = variables.iter().flat_map(|id| self.parts(*id));
        let data = String::from_iter(parts.map(|(_, name)| format!(", {name}")));
        // The caller's array may start below zero.
        let [passed, taken] = if self.kernel.names_cells() { [", c(0)", ", c"] } else { [""; 2] };
        let name = format!("{}_part{}", self.name, statement.id);
        let Place { key, cells, cell, .. } = place;
        self.line(format!("call {name}(zero, {key}, int({cells} + {cell}){passed}{data})"));

        let head = format!("recursive subroutine {name}(zero, key, first{taken}{data})");
        self.procedure(&head, self.current.file ^ usize::from(in_other_file), |it| {
            it.declare_shared("!$omp declare target");
            it.declare_shared("integer(8) :: zero, key");
            it.declare_shared("integer :: first");
            if it.kernel.names_cells() {
                it.declare_cells();
            }
            for (kind, name) in Vec::from_iter(variables.iter().flat_map(|id| it.parts(*id))) {
                it.declare_shared(format!("{kind} :: {name}"));
            }
            let inner = Place { key: "key".into(), cells: "first".into(), cell: 0, ..inner };
            it.block(&statement.body, &inner);
        });
    }

    pub fn is_declared(&self, declaration: &str) -> bool {
        self.current.declarations.iter().any(|it| it == declaration)
    }
}
