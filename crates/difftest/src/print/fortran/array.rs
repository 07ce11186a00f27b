//! The host's arrays. In every other kernel they are allocatable, with a lower bound that varies.

use super::statement::Printer;

/// Each of its elements holds its own index.
const TABLE: &str = "integer(8), allocatable :: own_index(:)";
const LAST_INDEX: u32 = 63;

impl Printer<'_> {
    pub fn create_arrays(&mut self) {
        let (seed, has_cells) = (self.kernel.seed, self.kernel.names_cells());
        if seed % 2 == 1 {
            let first = format!("-{}", seed % 5);
            self.declare_shared(TABLE);
            self.declare_shared("integer :: index");
            self.line(format!("allocate (own_index({first}:{LAST_INDEX}))"));
            self.line(format!("own_index = [(index, index = {first}, {LAST_INDEX})]"));
            if has_cells {
                self.declare_shared("integer(8), allocatable :: c(:)");
                self.line(format!("allocate (c({first}:{}))", self.kernel.root.cells()));
            }
        } else if has_cells {
            self.declare_cells();
        }
        if has_cells {
            self.line("c = 0");
        }
    }

    pub fn declare_cells(&mut self) {
        self.declare_shared(format!("integer(8) :: c(0:{})", self.kernel.root.cells()));
    }

    pub fn array_maps(&self) -> impl Iterator<Item = String> {
        let cells = self.kernel.names_cells().then_some("map(c)");
        let table = self.is_declared(TABLE).then_some("map(to : own_index)");
        cells.into_iter().chain(table).map(String::from)
    }

    /// The same number, but read through a descriptor if the procedure has one.
    pub fn looked_up(&self, number: &str) -> String {
        if !self.is_declared(TABLE) {
            return number.into();
        }
        let low = format!("iand(int({number}, 8), {LAST_INDEX}_8)");
        format!("{number} - {low} + own_index({low})")
    }
}
