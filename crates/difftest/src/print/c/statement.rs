//! Statements other than constructs and updates.

use std::mem;

use crate::{
    print::{Place, free_variables},
    scope::Scope,
    tree::{Handoff, KEY_FACTOR, Kernel, Kind, Query, Reader, Statement, cells_of},
};

pub struct Printer<'a> {
    pub kernel: &'a Kernel,
    pub name: String,
    /// The function that is being printed.
    pub text: String,
    /// What goes before it in the main file, and in the other file.
    pub functions: [String; 2],
    depth: usize,
    /// The index in `functions` of the file that `text` is for.
    file: usize,
}

impl<'a> Printer<'a> {
    pub fn new(kernel: &'a Kernel, name: String) -> Self {
        Self { kernel, name, text: String::new(), functions: Default::default(), depth: 0, file: 0 }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "  ".repeat(self.depth), line.as_ref());
    }

    pub fn pragma(&mut self, directive: impl AsRef<str>) {
        self.text += &format!("#pragma omp {}\n", directive.as_ref());
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()).trim_start());
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// Declares the key `name`, which takes in each of `values`.
    pub fn new_key(&mut self, place: &mut Place, name: String, values: &[String]) {
        let mix = |key: String, value: &String| match key.contains(' ') {
            true => format!("({key}) * {KEY_FACTOR} + {value}"),
            false => format!("{key} * {KEY_FACTOR} + {value}"),
        };
        self.line(format!("unsigned {name} = {};", values.iter().fold(place.key.clone(), mix)));
        place.key = name;
    }

    pub fn block(&mut self, block: &[Statement], place: &Place) {
        let mut place = place.clone();
        for statement in block {
            self.statement(statement, &place);
            place.cell += statement.cells();
        }
    }

    fn braced(&mut self, head: impl AsRef<str>, block: &[Statement], place: &Place) {
        self.open(head);
        self.block(block, place);
        self.close();
    }

    pub fn statement(&mut self, statement: &Statement, place: &Place) {
        let Statement { id, kind, body, then } = statement;
        let Place { scope, key, cells, cell } = place;
        let inner = scope.body(kind, &self.kernel.variables).expect("only valid kernels are kept");
        let mut inner = Place { scope: inner, ..place.clone() };
        let mut after = Place { scope: scope.then(), cell: cell + cells_of(body), ..place.clone() };
        match kind {
            Kind::Update(variable) => self.update(*variable, *id, place),
            Kind::Store => self.line(format!("{cells}[{cell}] += {key} + {id};")),
            Kind::Construct(construct) => self.construct(statement, construct, place, inner),
            Kind::Loop(sharing, only) => self.plain_loop(statement, *sharing, only, inner),
            Kind::If => self.braced(format!("if (({key} + {id}) % 3)"), body, &inner),
            Kind::Local(variable) => {
                self.open("");
                self.declare(*variable, &inner.scope);
                self.block(body, &inner);
                let sum = self.checksum(*variable, &inner.scope, &format!("sum{variable}"));
                self.new_key(&mut after, format!("k{id}"), &[format!("(unsigned){sum}")]);
                self.destroy(*variable);
                self.close_after(then, &after);
            }
            Kind::Gather(reader, handoff) => {
                self.block(body, &inner);
                let count = format!("{cells}[{}]", cell + statement.cells() - 1);
                let opened = self.elect(scope, *reader, *handoff, &count);
                let sum = format!("checksum({cells} + {cell}, {})", cells_of(body));
                self.new_key(&mut after, format!("k{id}"), &[sum]);
                self.block(then, &after);
                (0..opened).for_each(|_| self.close());
            }
            Kind::Broadcast(words) => {
                self.line(format!("unsigned b{id}[{words}];"));
                self.pragma(format!("single copyprivate(b{id})"));
                self.line(format!(
                    "for (int e = 0; e < {words}; e++) b{id}[e] = {key} + {id} + e;"
                ));
                let ends = [0, words - 1].map(|index| format!("b{id}[{index}]"));
                self.new_key(&mut inner, format!("k{id}"), &ends);
                self.block(body, &inner);
            }
            Kind::Query(query) => {
                let zero = match query {
                    Query::Level => &format!("LEVEL_MINUS({})", scope.level),
                    Query::AncestorThreadNumber => {
                        "omp_get_ancestor_thread_num(omp_get_level()) - omp_get_thread_num()"
                    }
                    Query::TeamSize => "omp_get_team_size(omp_get_level()) - omp_get_num_threads()",
                };
                self.line(format!("unsigned k{id} = {key} + {zero};"));
                self.block(body, &Place { key: format!("k{id}"), ..inner });
            }
            Kind::Call { in_other_file } => self.call(statement, *in_other_file, place, inner),
            Kind::Ordered => {
                self.pragma("ordered");
                self.braced("", body, &inner);
            }
            Kind::Barrier => self.pragma("barrier"),
            Kind::Flush => self.pragma("flush"),
        }
    }

    fn close_after(&mut self, block: &[Statement], place: &Place) {
        self.block(block, place);
        self.close();
    }

    /// Opens blocks that one thread enters after all others have come, and returns their number.
    fn elect(&mut self, scope: &Scope, reader: Reader, handoff: Handoff, count: &str) -> usize {
        if scope.is_once() {
            return 0;
        }
        self.pragma("barrier");
        match reader {
            Reader::Masked => self.pragma("masked"),
            Reader::Single => self.pragma("single"),
            Reader::LastThread => {
                self.line("if (omp_get_thread_num() == omp_get_num_threads() - 1)")
            }
        }
        self.open("");
        if !scope.in_every_team {
            return 1;
        }
        let (order, flushes) = handoff.order_and_flushes();
        self.line("int earlier;");
        flushes.inspect(|[release, _]| self.pragma(release));
        self.pragma(format!("atomic capture{order}"));
        self.line(format!("earlier = {count}++;"));
        self.open("if (earlier == omp_get_num_teams() - 1)");
        flushes.inspect(|[_, acquire]| self.pragma(acquire));
        // The result must not show how many teams there were.
        self.pragma("atomic write");
        self.line(format!("{count} = 0;"));
        2
    }

    fn call(&mut self, statement: &Statement, in_other_file: bool, place: &Place, inner: Place) {
        let mut parameters = vec![("unsigned zero".to_owned(), "zero".to_owned())];
        parameters.push(("unsigned key".into(), place.key.clone()));
        if self.kernel.names_cells() {
            parameters.push(("unsigned *c".into(), format!("{} + {}", place.cells, place.cell)));
        }
        for id in free_variables(statement, &place.scope) {
            parameters.extend(self.parameters(id, &place.scope));
        }
        let (parameters, arguments): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        let name = format!("{}_part{}", self.name, statement.id);
        self.line(format!("{name}({});", arguments.join(", ")));

        let file = self.file ^ usize::from(in_other_file);
        let caller = (
            mem::take(&mut self.text),
            mem::take(&mut self.depth),
            mem::replace(&mut self.file, file),
        );
        let head = format!("void {name}({})", parameters.join(", "));
        let inner = Place { key: "key".into(), cells: "c".into(), cell: 0, ..inner };
        self.braced(
            if in_other_file { head.clone() } else { format!("static {head}") },
            &statement.body,
            &inner,
        );
        let on_device = |code: &str| {
            format!("#pragma omp begin declare target\n{code}#pragma omp end declare target\n")
        };
        self.functions[file] += &on_device(&self.text);
        (self.text, self.depth, self.file) = caller;
        if in_other_file {
            self.functions[self.file] += &on_device(&format!("{head};\n"));
        }
    }
}
