//! Prints kernels as a program that checks them.

mod c;
mod clause;
mod fortran;

use crate::{
    Kernel, Language,
    scope::{Access, Scope},
    tree::{Handoff, Kind, Sharing, Statement, VariableId, cells_of},
};

pub struct Source {
    pub name: String,
    pub text: String,
}

/// Where a statement stands, and the names that it uses there.
#[derive(Clone)]
struct Place {
    scope: Scope,
    key: String,
    /// The statement's first cell is `cell` after this one: a pointer in C, an index in Fortran.
    cells: String,
    cell: u32,
}

/// A program that runs the kernels in order, from the index in its first argument. It prints
/// `kernel INDEX: PASS` or `FAIL` after each, and `PASS` or `FAIL` at its end.
pub fn sources(name: &str, kernels: &[Kernel]) -> Vec<Source> {
    let (extension, [main, other]) = match kernels.first().map(|it| it.language) {
        Some(Language::Fortran) => ("f90", fortran::files(kernels)),
        _ => ("c", c::files(kernels)),
    };
    let files = [("", main), ("_other", other)].into_iter().filter(|(_, text)| !text.is_empty());
    files.map(|(end, text)| Source { name: format!("{name}{end}.{extension}"), text }).collect()
}

impl Kernel {
    /// Whether its code names cells. It may have none, if all its stores are in empty loops.
    fn names_cells(&self) -> bool {
        self.root.all().iter().any(|it| matches!(it.kind, Kind::Store | Kind::Gather(..)))
    }
}

impl Place {
    /// `numbers` count the iterations of each of the statement's loops from zero.
    fn first_cell_of_iteration(&self, statement: &Statement, numbers: &[String]) -> String {
        let mut stride = cells_of(&statement.body);
        let mut terms = vec![self.cells.clone(), self.cell.to_string()];
        for (each, number) in statement.loops().iter().zip(numbers).rev() {
            terms.push(format!("{number} * {stride}"));
            stride *= each.trips;
        }
        terms.join(" + ")
    }
}

impl Sharing {
    /// Those that give the first iteration and the step.
    fn routines(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Sequential => None,
            Self::ByThreadNumber => Some(["omp_get_thread_num", "omp_get_num_threads"]),
            Self::ByTeamNumber => Some(["omp_get_team_num", "omp_get_num_teams"]),
        }
    }
}

impl Handoff {
    /// The end of the `atomic` directive, and the directives before and after it.
    fn order_and_flushes(self) -> (&'static str, Option<[&'static str; 2]>) {
        match self {
            Self::Flush => ("", Some(["flush", "flush"])),
            Self::ReleaseAndAcquireFlush => ("", Some(["flush release", "flush acquire"])),
            Self::AcqRelAtomic => (" acq_rel", None),
            Self::SeqCstAtomic => (" seq_cst", None),
        }
    }
}

/// The variables that `statement` uses and that are declared outside it.
fn free_variables(statement: &Statement, scope: &Scope) -> Vec<VariableId> {
    let is_declared = |id: &usize| scope.variables[*id].access != Access::Undeclared;
    statement.variables().into_iter().filter(is_declared).collect()
}
